/* Copies the state of MPI and OpenMP out of one experiment file, as it is stored there. Snapshots
 * share nothing, so several threads may take them at once. */
#ifndef ANALYSIS_STUCK_SNAPSHOT_H
#define ANALYSIS_STUCK_SNAPSHOT_H

#include "analysis/model/descriptor.h"
#include "format/mpi_state.h"

struct snapshot_thread {
    uint32_t stream;
    bool alive;
    struct format_mpi_thread state;
};

struct snapshot {
    bool has_process;
    struct format_mpi_process process;
    ARRAY(struct snapshot_thread) threads;     /* those that have called MPI, by number */
    bool has_non_mpi_threads;                  /* the program has a live thread besides them */
    ARRAY(struct format_mpi_request) requests; /* the active ones */
    ARRAY(struct format_mpi_comm *) comms;     /* each with its `members` */
    ARRAY(uint32_t) program_threads;           /* the live ones that are not the MPI library's */
    thread_state_list team_states;             /* for read_teams() */
    char clock[128]; /* a text that is equal for the files whose ticks can be compared */
    bool this_host;
    uint64_t first_ticks;
    struct format_anchor last_seen;
};

/* The experiment that has a read_teams(). */
const struct descriptor *snapshot_team_reader(void);

/* A file that cannot be read gives an empty snapshot. */
struct snapshot snapshot_take(const char *file);
void snapshot_free(struct snapshot *snapshot);

#endif
