/* Chooses the processes to report: the newest run's, with ranks told from launchers and helpers. */
#ifndef ANALYSIS_RUN_RUNS_H
#define ANALYSIS_RUN_RUNS_H

#include "analysis/run/inputs.h"

struct run_choice {
    bool sum;          /* every run, not only the newest */
    const char *ranks; /* a valid rank list, or NULL for all processes */
};

/* Sets each process's rank, and fills `chosen` run by run: ranks in order, then the others. Says
 * which runs were passed over and which ranks are missing. Fails if no process is left. */
bool runs_choose(const process_array *all, const struct run_choice *choice, process_array *chosen,
                 struct warnings *warnings, struct error *error);

#endif
