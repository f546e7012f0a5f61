/* The result of analysing a run's traces: who waited for whom, and the critical path. Times are
 * nanoseconds from the start of the run's first process, on a time axis that all hosts share.
 * docs/internals/traces.md describes the steps. */
#ifndef ANALYSIS_TRACE_TRACE_H
#define ANALYSIS_TRACE_TRACE_H

#include "analysis/diagnostics/efficiency.h"
#include "analysis/diagnostics/findings.h"
#include "analysis/trace/kinds.h"
#include "format/mpi_calls.h"

/* A thread that has events. Tracks are sorted by rank, so those of a process are adjacent. */
struct trace_track {
    const struct process *process;
    int rank; /* its process's; in a run without MPI, that process's position */
    uint32_t thread;
    uint32_t id;        /* its index in trace.tracks */
    bool shown;         /* the user asked for its rank */
    bool is_worker;     /* it is idle whenever it has no event */
    int64_t start, end; /* of its process */
    int64_t thread_start, thread_end;
};

static inline bool trace_track_is_first(const struct trace_track *track) {
    return !track->id || track[-1].process != track->process;
}

extern const char *const wait_kind_names[WAIT_KINDS]; /* as in JSON */

/* A sum of waits. `keys.process` waited in `call`, because `cause` was late to `cause_call`. */
struct wait_row {
    struct row_keys keys;
    uint64_t kind; /* enum wait_kind */
    const struct call_site *call;
    const struct process *cause; /* NULL for the sum of the lighter causes, in a large job */
    const struct call_site *cause_call;
    uint64_t count;
    int64_t time, longest;

    /* The part of `time` for which the late rank was itself held up in an MPI call, the call that
     * held it up most, and for how long. That call is NULL if `indirect` is 0. */
    int64_t indirect;
    const struct call_site *held_up_in;
    int64_t held_up;
};

/* Whether the late rank mostly passed on a wait of its own. */
static inline bool wait_is_indirect(const struct wait_row *wait) {
    return wait->indirect > wait->time / 2;
}

/* Names the call that held the late rank up, for a text that has just named the call that the rank
 * was late to. The wait must be indirect. See scratch.h for the result's lifetime. */
const char *trace_held_up_text(const struct wait_row *wait);

/* The waits of one kind at one site. */
struct wait_site_row {
    struct wait_row all;  /* summed over all ranks and causes */
    struct wait_row main; /* those for the heaviest cause; zeroed if no cause is known */
    size_t ranks;         /* how many waited here */
    /* How many ranks waited here for the heaviest cause, apart from that rank itself, and the
     * lowest of them. If none did, its own threads waited, and `waiter` is that rank. */
    size_t waiters;
    const struct process *waiter;
    int64_t priority; /* `all.time`, but only its direct part if most of it is indirect */
};

struct rank_row {
    struct row_keys keys;
    int64_t waited;  /* -1 unless the user asked for this rank */
    int64_t caused;  /* how long other ranks waited for it */
    int64_t on_path; /* its time on the critical path */
    uint64_t listed; /* the user asked for it, or it caused a wait */
    const char *host;
};

/* A function, `keys.site`, in which a rank was sampled while others waited for it to reach a call.
 * A row of trace.late_calls sums all the functions on the way to one call. */
struct late_row {
    struct row_keys keys;
    const struct call_site *late_to;
    uint64_t periods;
    double sampled; /* the periods in the unit of the sampled metric */
    double share;   /* of that rank's samples on the way to that call */
    uint64_t slept; /* those periods in which a wall-clock sample found it in a call that sleeps */
    double asleep;  /* the fraction of the waits for that call in which the rank did not run */

    /* Only in trace.late_calls; see struct blamed_sample. */
    int64_t waited;
    uint64_t covered;
};

/* A parallel region that a rank's thread was in while others waited for it to reach a call. */
struct late_region_row {
    struct row_keys keys;
    const struct call_site *late_to, *region;
    int64_t time; /* a moment counts once, however many ranks waited then */
    double share; /* of all such time on that rank's way to that call */
};

/* The operations of one rank at one site that found no partner, for one peer and reason. */
struct unmatched_row {
    struct row_keys keys;
    const struct call_site *call;
    uint64_t kind, reason; /* enum half_kind and enum unmatched_reason */
    int64_t peer;          /* a rank, FORMAT_TRACE_ANY or FORMAT_TRACE_NOBODY */
    int64_t tag;           /* the lowest, or FORMAT_TRACE_ANY; -1 for a collective */
    uint64_t count, bytes;
};

/* The time that the critical path spends in one piece of code: between two calls, or `inside` the
 * call or the activity `to`. A NULL site is the process's start or end. */
struct path_row {
    struct row_keys keys; /* of the rank that has the most time in this row */
    const struct call_site *from, *to;
    uint64_t inside; /* enum path_kind */
    int64_t time;
    uint64_t main_thread; /* the thread of `keys.process` that has the most time, and that time */
    int64_t thread_time;
    uint64_t ranks;                 /* how many have time in this row */
    int64_t rank_time;              /* the time of `keys.process` */
    int64_t longest, longest_start; /* of the path's longest stay in this code */
};

struct clock_row {
    struct row_keys keys; /* of the first rank that reads this clock */
    uint64_t number, ranks;
    const char *host;
    double offset; /* seconds by which its wall clock was ahead of the first clock's */
    double drift;  /* how much faster it ran, as a fraction */
    double error;  /* seconds; infinite if messages do not bound it */
};

/* How long the selected part of the run would take with a change. Both times are those of the
 * longest shown rank, and leave out starting and ending MPI. */
struct prediction {
    struct row_keys keys;
    uint64_t number;    /* orders the rows */
    const char *change; /* as the user wrote it */
    double measured_seconds, seconds;
    double error_seconds; /* how far `seconds` may be off; not finite if that is unknown */
    double gain;          /* the share of the measured time that is saved */
};

/* The waiting in each segment of the HTML page; see analysis/model/segments.h. */
struct trace_segments {
    struct table sites, causes, waiters, kinds; /* of struct wait_row */
    struct table ranks;                         /* of struct rank_row */
    bool causes_cut, waiters_cut; /* there were too many of these for each to get a row */
    ARRAY(struct table) phases;   /* like trace.wait_sites, for each part in profile.by_label */
};

/* A trace points into its profile. Its tables have the largest time or count first, except that
 * ranks and clocks are in their own order. */
struct trace {
    int64_t start, end;           /* of what is selected */
    uint64_t calls;               /* the selected ones; a run of polls counts as one */
    bool has_mpi, has_activities; /* whether the whole trace has any of either */
    uint64_t unfinished;          /* those among them that never returned */
    /* The shown ranks' total time, and their time in MPI. Both leave out initializing and
     * finalizing. */
    int64_t running, communicating;
    double mpi_share;                /* the profile's if that has it, like the efficiency */
    double waiting_share;            /* of that time until `truncated_at`; NAN if there is none */
    const struct process *truncated; /* whose trace was first to run out of room, or NULL */
    int64_t truncated_at;
    ARRAY(struct call_site) sites; /* by id; all ranks share them */
    ARRAY(struct trace_track) tracks;
    struct table ranks; /* of struct rank_row */

    struct match_counts counts;
    struct table unmatched; /* of struct unmatched_row */
    int64_t waited[WAIT_KINDS];
    struct table wait_sites;          /* of struct wait_site_row */
    struct table late_functions;      /* of struct late_row */
    struct table late_calls;          /* the same, by rank and call */
    struct table late_regions;        /* of struct late_region_row */
    struct trace_segments by_segment; /* empty until trace_visit_and_sum() has run */
    int64_t path_time, path_in_mpi;
    struct table path_by_rank, path; /* of struct path_row; the second is summed over the ranks */
    struct table path_by_segment; /* like the first, if the profile has segments; in time order */
    struct efficiency efficiency; /* of the time window, if there is one; else the profile's */

    struct table whatif; /* of struct prediction: one for each of the options' changes, in order */
    struct prediction network;

    struct table clocks; /* of struct clock_row */
    double clock_error;  /* the largest error of any clock */
    uint64_t repaired; /* messages and collectives that only a repair of the clocks put in order */
    double largest_repair;

    struct trace_state *state;
};

/* For profile_load(): sets profile->trace if the options ask for one, and adds to the profile's
 * warnings. Ranks that the options leave out still count as causes of waits. */
bool trace_attach(struct profile *profile, const struct profile_options *options,
                  struct error *error);

/* Fails if the changes that the options name are malformed. It needs no files. */
bool trace_check_changes(const struct profile_options *options, struct error *error);

/* Frees profile->trace, if there is one. */
void trace_detach(struct profile *profile);

/* Returns a table of struct wait_row: the waits of each rank at each site for each cause. It can be
 * large, so it is made only on request. The caller frees it. */
struct table trace_waits(const struct trace *trace);

/* Adds a finding for each of the few waits that are most worth fixing in a part of the run. A phase
 * has none until trace->by_segment is filled. */
void trace_findings(const struct profile *profile, const struct part *part,
                    struct findings *findings);

static inline double trace_seconds(int64_t time) {
    return (double)time / 1e9;
}

#endif
