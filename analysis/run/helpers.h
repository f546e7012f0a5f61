/* Tells a program's helpers from the program: the shell that starts it, a launcher, or the `tee`
 * that its output goes to. They wait for as long as the program runs, so in wall time each of them
 * would weigh as much as the program does. */
#ifndef ANALYSIS_RUN_HELPERS_H
#define ANALYSIS_RUN_HELPERS_H

#include "analysis/run/process.h"

/* Whether the process samples wall time, is one of the usual helpers, used little CPU time, and ran
 * beside another program of the run. */
bool helpers_include(const process_array *all, const struct process *process,
                     const struct usage *usage);

/* Whether the process only waited, in any experiment: it is such a tool, or a parent whose children
 * did the work. */
bool helpers_is_idle(const process_array *all, const struct process *process,
                     const struct usage *usage);

#endif
