/* Tells a program's helpers from the program: the shell that starts it, a launcher, or the `tee`
 * that its output goes to. They wait for as long as the program runs, so in wall time each of them
 * would weigh as much as the program does. */
#ifndef ANALYSIS_RUN_HELPERS_H
#define ANALYSIS_RUN_HELPERS_H

#include "analysis/run/process.h"

/* What the tests below need to know about the other processes. A job may have a helper for each of
 * its ranks, so they must not look at all processes. */
struct helpers {
    struct map parents;          /* numbers the hosts and ids of those that have children */
    ARRAY(uint64_t) children_ns; /* for each of them, the sum of its children's lives */

    /* Those that are no tools, in the order of their starts. */
    ARRAY(struct helped {
        const struct process *process;
        uint64_t seen_ns; /* the latest of it and all before it */
    })
    programs;
};

/* The processes must outlive the result. */
struct helpers helpers_make(const process_array *all);
void helpers_free(struct helpers *helpers);

/* Whether the process samples wall time, is one of the usual helpers, used little CPU time, and ran
 * beside another program of the run. */
bool helpers_include(const struct helpers *helpers, const struct process *process,
                     const struct usage *usage);

/* Whether the process only waited, in any experiment: it is such a tool, or a parent whose children
 * did the work. */
bool helpers_is_idle(const struct helpers *helpers, const struct process *process,
                     const struct usage *usage);

#endif
