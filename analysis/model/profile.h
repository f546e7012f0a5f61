/* The profile: the one result that every report prints. analysis/load.h makes it from files. */
#ifndef ANALYSIS_MODEL_PROFILE_H
#define ANALYSIS_MODEL_PROFILE_H

#include "analysis/model/results.h"
#include "analysis/model/stacks.h"
#include "analysis/run/runs.h"

/* TRACE_IF_SHORT is for a report that must come quickly. */
enum trace_need { TRACE_UNWANTED, TRACE_IF_SHORT, TRACE_IF_RECORDED, TRACE_REQUIRED };

/* A time window in seconds. Zeroed, it is the whole run. */
struct trace_window {
    bool set;
    double from, to;
};

/* Zeroed options ask for the whole of the newest run. */
struct profile_options {
    struct run_choice runs;
    struct read_options read;
    bool phases;           /* fill the profile's table of phases */
    bool by_calls;         /* order MPI's lists by the number of calls, and not by time */
    bool fold_mpi;         /* fold the sampled frames inside MPI; see mpi_frames.h */
    bool native;           /* keep the Python interpreter's own frames; see python/frames.h */
    bool points;           /* keep each process's caliper points */
    bool stuck;            /* find out where each rank is, and why it waits */
    bool stuck_if_unended; /* the same, unless every rank has run to its end */
    bool segments;         /* fill `by_segment` and `by_label`, for the HTML page */
    bool shared_programs;  /* the programs among the operands may be meant for another profile */
    enum trace_need trace;
    struct trace_window window; /* it cuts only the trace */
    ARRAY(const char *) whatif; /* changes whose effect the trace is to predict; borrowed */
};

/* A thread that recorded anything. */
struct thread_row {
    struct row_keys keys;
    uint64_t position; /* of its process in the report */
    uint64_t number;   /* of the row, from 0 */
    const char *file;
    int64_t tid;
    const char *name;
    uint64_t start_ticks, end_ticks; /* as in struct file_thread */

    /* Filled for one metric at a time, for CSV. */
    const char *metric, *unit;
    double total;
    uint64_t count;
};

/* It owns everything that it points to, and must not be moved. */
struct profile {
    struct profile_options options; /* a copy, with `read.segments` filled in */
    struct warnings warnings;
    process_array processes; /* those in the report; ranks come first */
    uint64_t started_ns;     /* when the earliest of them started */
    bool has_labels;
    bool escaped; /* a warning names a program that was not measured */
    struct stacks stacks;

    struct part whole;
    metric_list metrics;         /* those of `whole` that were measured */
    struct table phases;         /* of struct time_row, in the order of their first points */
    process_array phase_members; /* the processes in `phases` */
    struct table threads;        /* of struct thread_row, if the threads were kept apart */
    struct run_series series;
    struct part by_segment;
    ARRAY(struct part) by_label; /* one for each label of the segments */

    struct stuck *stuck; /* NULL unless it was asked for; see analysis/stuck/stuck.h */
    struct trace *trace; /* likewise; see analysis/trace/trace.h */

    struct inputs inputs;
    struct names names;
    struct symbols *symbols;
};

/* These three merge the files, once the profile has its options, processes and stacks. */
void profile_start(struct profile *profile);
void profile_add(struct profile *profile, struct process *process, struct file_data *data);
void profile_finish(struct profile *profile);

/* The results of the experiment that fills that part of the time account; NULL if it did not run.
 */
const struct results *profile_account(const struct profile *profile, enum account account);

/* The metric that was sampled, or NULL. */
static inline const struct metric *profile_sampled(const struct profile *profile) {
    const struct results *results = profile_account(profile, ACCOUNT_SAMPLES);
    return results ? results->metrics : NULL;
}

#endif
