/* One experiment file's process: who it was, from the header, and its totals over the selection. */
#ifndef ANALYSIS_RUN_PROCESS_H
#define ANALYSIS_RUN_PROCESS_H

#include "analysis/run/subjects.h"
#include "analysis/run/timeline.h"

/* The counters of getrusage(): each one's name in a caliper record, and its heading in text. */
#define PROCESS_COUNTERS(X)                                                                        \
    X(minor_faults, "minor.faults")                                                                \
    X(major_faults, "major.faults")                                                                \
    X(blocks_read, "blocks.in")                                                                    \
    X(blocks_written, "blocks.out")                                                                \
    X(voluntary_switches, "waits")                                                                 \
    X(involuntary_switches, "preempted")

/* Resource usage. In a file of release 0.1.0, an interval without an end adds nothing. */
struct usage {
    bool known;
    uint64_t measured; /* FORMAT_MEASURED_ bits */
    int64_t user_us, system_us, overhead_ns;
    uint64_t max_rss_kib; /* the peak since the process started */
#define X(name, heading) int64_t name;
    PROCESS_COUNTERS(X)
#undef X
};

/* The time account of some caliper intervals. MPI's seconds are summed over the threads, and
 * include starting and ending MPI. In a finished profile, what was not measured is NAN. */
struct times {
    double seconds;
    double recorded_seconds; /* less the time that was cleared, suspended or lost to a full disk */
    double mpi_seconds;
    double mpi_startup_seconds; /* in MPI_Init, MPI_Finalize and their like */
    double mpi_overlap_seconds; /* by which the threads' sum exceeds the recorded time */
    double sampled;             /* in the sampler's unit */
    /* These are summed over the threads. The last two are parts of the first. */
    double cpu_seconds, core_wait_seconds, system_seconds, overhead_seconds;
    double io_seconds; /* summed over the threads */
    double mpi_calls;  /* without tests and probes */
};

struct place;

struct process {
    char *file, *run_id, *program, *path, *command, *experiments, *marching_orders, *origin;
    char *selected_ranks, *host, *machine;
    char *executed; /* the name given to exec; `program` is the same, or else a Python script */
    uint64_t pid, parent_pid, cpus, cpu_mhz, started_ns;
    uint64_t seen_ns; /* when it ended, or was last known to run, on the clock of `started_ns` */
    char *aggregate;  /* the one that holds it, or NULL */
    struct format_status status;
    bool is_aggregate; /* the file is one, and no process */
    /* These two are set by jobs_join(), which also changes `run_id`. */
    bool joined;    /* its run was put together from files with different run ids */
    bool ambiguous; /* it could belong to either of two jobs, and was joined to neither */
    int rank; /* -1 unless it is a rank itself; status.rank is also set in a rank's descendants */

    /* Only if process_open() was asked for them, and until process_forget_timeline(). */
    struct timeline *timeline;
    size_t frames; /* how many stack frames the file has */

    /* Filled by profile_load(). */
    bool included;  /* false if it could not be read, or lacks what was selected */
    bool bystander; /* a launcher or a rank's helper, which no caliper range selects */
    bool idle;      /* it only waited beside the program; see helpers.h */
    bool helper;    /* a bystander whose samples are left out; see helpers.h */
    enum ending ending;
    uint32_t ending_detail;
    const struct place *crash_site; /* the program's line at which a fault killed it, or NULL */
    struct times times;
    struct usage usage;
    double overhead_seconds;
    const char *cpu_list; /* the CPUs that it was allowed, as in "0-3,8", or NULL */
    double tick_seconds;
    ARRAY(struct point) points; /* all of them, if they were asked for */
};

typedef ARRAY(struct process *) process_array;

/* Reads the file's header, and its timeline if asked. Returns NULL on failure, with `foreign` and
 * `error` as format_open() sets them. */
struct process *process_open(const char *file, bool timeline, bool *foreign, struct error *error);
void process_forget_timeline(struct process *process);
void process_free(struct process *process);

/* Takes experiments' names joined by "+". Returns a bit for each enum module_id that they use, and
 * the bit MODULE_COUNT for an unknown name. Sets `traits` to the union of their traits. */
unsigned process_modules(const char *names, unsigned *traits);

bool process_measures_mpi(const struct process *process);
bool process_measures_only_mpi(const struct process *process);
bool process_keeps_trace(const struct process *process);

static inline bool process_started_mpi(const struct process *process) {
    return process->status.flags & FORMAT_STATUS_MPI_STARTED;
}

/* The seconds that its threads waited for a core, or NAN if the file does not tell. */
static inline double process_core_wait(const struct process *process) {
    return process->usage.measured & FORMAT_MEASURED_CORE_WAIT ? process->times.core_wait_seconds
                                                               : __builtin_nan("");
}

static inline struct subject process_subject(const struct process *process) {
    return (struct subject){process->rank, process->file};
}

void times_add(struct times *sum, const struct times *times);

/* The recorded time inside MPI, that outside it, and that inside it but for starting and ending it.
 */
double times_in_mpi(const struct times *times);
double times_outside_mpi(const struct times *times);
double times_communicating(const struct times *times);

/* times_communicating() as a fraction of itself and times_outside_mpi(). */
double times_mpi_share(const struct times *times);

#endif
