/* The account of a run's time: how the time of its working threads divides into computing, MPI, I/O
 * and so on. The processes' resource usage gives the frame, and each experiment adds what it
 * timed. docs/guide/summary.md describes the method. */
#ifndef ANALYSIS_DIAGNOSTICS_ACCOUNT_H
#define ANALYSIS_DIAGNOSTICS_ACCOUNT_H

#include "analysis/model/profile.h"

/* Each kind with its name in JSON, and its title. */
#define TIME_KINDS(X)                                                                              \
    X(COMPUTE, "compute", "computing")                                                             \
    X(MPI, "mpi", "in MPI calls")                                                                  \
    X(MPI_WAIT, "mpi_wait", "waiting in MPI for a late rank")                                      \
    X(MPI_STARTUP, "mpi_startup", "starting and ending MPI")                                       \
    X(PYTHON_STARTUP, "python_startup", "starting Python, and imports")                            \
    X(OMP_WAIT, "omp_wait", "waiting for other threads")                                           \
    X(OMP_SERIAL, "omp_serial", "idle during serial code")                                         \
    X(IO, "io", "in I/O calls")                                                                    \
    X(CORE_WAIT, "core_wait", "waiting for a core")                                                \
    X(BLOCKED, "blocked", "asleep or blocked")                                                     \
    X(MEASURING, "measuring", "measuring")

enum time_kind {
#define X(NAME, name, title) TIME_##NAME,
    TIME_KINDS(X)
#undef X
        TIME_KIND_COUNT
};

extern const char *const time_kind_names[TIME_KIND_COUNT], *const time_kind_titles[TIME_KIND_COUNT];

/* All times but the first two are seconds summed over the working threads of all processes. */
struct time_account {
    const struct profile *profile;
    const struct part *part;
    size_t processes;
    double elapsed; /* the longest recorded time of a rank, or without ranks, of any process */
    double added_seconds; /* by how much measuring made that longer */
    double total;
    double seconds[TIME_KIND_COUNT]; /* they add up to `total` */
    bool measured[TIME_KIND_COUNT];
    double cpu_seconds, system_seconds;
    double
        kept[TIME_KIND_COUNT]; /* the fraction of the timed calls' seconds that is in `seconds` */
    double idle[TIME_KIND_COUNT]; /* of the threads that idle while another makes such calls */
    bool prorated;                /* some usage covers unrecorded time, and was only scaled down */

    /* The bounds that samples set to the CPU time outside MPI and the runtime. */
    double least_own_cpu, most_own_cpu;
    double python_startup; /* the part of it that they show in Python's start and its imports */
    /* The function whose time differs most between the processes, or NULL, and by how much its
     * maximum exceeds its mean. */
    const struct place *uneven;
    double uneven_seconds, uneven_mean;
};

/* `waiting` is the fraction of the time in MPI calls that a trace shows as waiting, or NAN. */
struct time_account account_make(const struct profile *profile, const struct part *part,
                                 double waiting);

/* For a descriptor's divide(): adds time that the experiment measured. */
void account_add(struct time_account *account, enum time_kind kind, double seconds);

/* Whether the process is in the account. Launchers, and shells that only wait, are not. */
static inline bool account_includes(const struct process *process) {
    return !process->bystander && !process->idle;
}

/* The rank that works longest outside MPI, or NULL if there are no ranks. */
const struct time_row *account_busiest_rank(const struct part *part);

static inline double account_share(const struct time_account *account, double seconds) {
    return account->total > 0 ? fmin(seconds / account->total, 1) : 0;
}

/* The fraction of their time in which the threads did not wait for a core. */
static inline double account_on_core(const struct time_account *account) {
    return 1 - account_share(account, account->seconds[TIME_CORE_WAIT]);
}

/* Turns a saving of elapsed time into a share of what the run takes when it is not measured. */
double account_gain(const struct time_account *account, double saved_seconds);

/* The gain if some work outside MPI is removed. `cost` is its seconds in each process. Ranks wait
 * for each other, so only the work of the busiest one counts. */
double account_gain_without(const struct time_account *account, const struct spread *cost);

#endif
