/* From files to the one computed result that every report prints. */
#ifndef ANALYSIS_MODEL_PROFILE_H
#define ANALYSIS_MODEL_PROFILE_H

#include "analysis/experiments/fpe/fpe_profile.h"
#include "analysis/experiments/heap/heap_profile.h"
#include "analysis/experiments/io/io_profile.h"
#include "analysis/experiments/mpi/mpi_profile.h"
#include "analysis/model/phases.h"
#include "analysis/model/threads.h"
#include "analysis/run/runs.h"
#include "analysis/stuck/stuck.h"
#include "analysis/trace/kinds.h"

/* Zeroed options ask for the whole of the newest run. */
struct profile_options {
    struct run_choice runs;
    struct read_options read; /* `by_interval` gives phases, and `by_thread` threads */
    bool points;              /* keep each process's caliper points */
    bool stuck;               /* find out where each rank is, and why it waits */
    bool stuck_if_unended;    /* the same, unless every rank has run to its end */
    bool slices;              /* cut the figures by caliper range; it needs `points` */
    enum trace_need trace;
    struct trace_window window; /* it cuts the trace alone */
};

/* It owns everything that it points to, and must not be moved. */
struct profile {
    struct warnings warnings;
    process_array processes; /* those in the report; ranks come first */
    bool has_labels;
    struct stacks stacks;
    metric_list metrics; /* all that were measured; they lie in the next four members */
    struct metric samples;
    struct heap_profile heap;
    struct io_profile io;
    struct fpe_profile fpe;
    struct mpi_profile mpi;
    struct phases phases;
    thread_array threads;
    struct stuck *stuck;   /* NULL unless it was asked for */
    struct trace *trace;   /* likewise; see analysis/trace/trace.h */
    struct slices *slices; /* likewise; see analysis/slices/slices.h */

    struct inputs inputs;
    struct names names;
    struct symbols *symbols;
};

/* The operands are experiment files, directories and executables. After a failure only the warnings
 * are of use. Free the profile either way. */
bool profile_load(struct profile *profile, const char *const *operands, size_t count,
                  const struct profile_options *options, struct error *error);
void profile_free(struct profile *profile);

#endif
