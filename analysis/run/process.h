/* One experiment file's process: who it was, from the header, and its totals over the selection. */
#ifndef ANALYSIS_RUN_PROCESS_H
#define ANALYSIS_RUN_PROCESS_H

#include "analysis/run/subjects.h"
#include "analysis/run/timeline.h"

/* getrusage's counters, as a caliper record names them, and the columns that show them. */
#define PROCESS_COUNTERS(X)                                                                        \
    X(minor_faults, "minor.faults")                                                                \
    X(major_faults, "major.faults")                                                                \
    X(blocks_read, "blocks.in")                                                                    \
    X(blocks_written, "blocks.out")                                                                \
    X(voluntary_switches, "waits")                                                                 \
    X(involuntary_switches, "preempted")

/* Known only between caliper points, so an open last interval adds nothing. */
struct usage {
    bool known;
    int64_t user_us, system_us;
    uint64_t max_rss_kib; /* the peak since the process started */
#define X(name, heading) int64_t name;
    PROCESS_COUNTERS(X)
#undef X
};

/* MPI's seconds are summed over threads, and include those of starting and ending MPI. */
struct times {
    double seconds;
    double recorded_seconds; /* less the time that was cleared, suspended or lost to a full disk */
    double mpi_seconds;
    double mpi_startup_seconds; /* in MPI_Init, MPI_Finalize and their like */
    double sampled;             /* in the sampler's unit */
};

struct process {
    char *file, *run_id, *program, *path, *command, *experiments, *marching_orders, *origin;
    char *selected_ranks, *host, *machine;
    uint64_t pid, parent_pid, cpus, cpu_mhz, started_ns;
    char *aggregate;   /* the one that holds it, or NULL */
    bool is_aggregate; /* the file is one, and no process */
    struct format_status status;
    int rank; /* -1 unless it is a rank itself; status.rank is also set in a rank's descendants */

    /* Filled by profile_load(). */
    bool included;  /* false if it could not be read, or lacks what was selected */
    bool bystander; /* a launcher or a rank's helper, which no caliper range selects */
    enum ending ending;
    uint32_t ending_detail;
    struct times times;
    struct usage usage;
    double overhead_seconds;
    double tick_seconds;
    ARRAY(struct point) points; /* all of them, if they were asked for */
};

/* Reads the header. NULL on failure, as format_open() tells it. */
struct process *process_open(const char *file, bool *foreign, struct error *error);
void process_free(struct process *process);

/* Whether its experiments include one that profiles MPI, and whether they include any other. */
bool process_measures_mpi(const struct process *process);
bool process_measures_only_mpi(const struct process *process);
bool process_keeps_trace(const struct process *process);

static inline bool process_started_mpi(const struct process *process) {
    return process->status.flags & FORMAT_STATUS_MPI_STARTED;
}

static inline struct subject process_subject(const struct process *process) {
    return (struct subject){process->rank, process->file};
}

void times_add(struct times *sum, const struct times *times);

/* The recorded time outside MPI, and that inside it but for starting and ending it. */
double times_outside_mpi(const struct times *times);
double times_communicating(const struct times *times);

/* times_communicating() as a fraction of itself and times_outside_mpi(). */
double times_mpi_share(const struct times *times);

#endif
