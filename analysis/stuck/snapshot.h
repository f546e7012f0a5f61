/* One file's MPI state, as it is stored. Snapshots share nothing, so they are taken on threads. */
#ifndef ANALYSIS_STUCK_SNAPSHOT_H
#define ANALYSIS_STUCK_SNAPSHOT_H

#include "common/array.h"
#include "format/mpi_state.h"

struct snapshot_thread {
    uint32_t stream;
    struct format_mpi_thread state;
};

/* Of any thread, whether it has called MPI or not. */
struct snapshot_life {
    uint64_t number, started_ticks;
};

struct snapshot {
    bool has_process;
    struct format_mpi_process process;
    ARRAY(struct snapshot_thread) threads;
    ARRAY(struct format_mpi_request) requests; /* the active ones */
    ARRAY(struct format_mpi_comm *) comms;     /* each holds the members that its groups list */
    ARRAY(struct snapshot_life) lives;         /* of the threads that have not ended, by number */
    char *clock;                               /* equal where ticks can be compared */
    bool this_host;
    uint64_t first_ticks;
    struct format_anchor last_seen;
};

/* A file that cannot be read gives an empty one. */
struct snapshot *snapshot_take(const char *file);
void snapshot_free(struct snapshot *snapshot);

bool snapshot_lives(const struct snapshot *snapshot, uint64_t thread);

#endif
