/* Chooses the processes to report, by default those of the newest run, and tells the MPI ranks
 * apart from launchers and helper processes. */
#ifndef ANALYSIS_RUN_RUNS_H
#define ANALYSIS_RUN_RUNS_H

#include "analysis/run/inputs.h"

struct run_choice {
    bool sum;          /* every run, not only the newest */
    const char *ranks; /* a valid rank list, or NULL for all processes */
};

/* Checks the value of -ranks, and gives its plain form, which lasts as long as argv does. */
bool runs_parse_ranks(const char *value, const char **ranks, struct error *error);

/* Sets each process's rank, and fills `chosen` run by run: first the ranks in order, then the other
 * processes. Warns of runs that were left out and of missing ranks. Fails if no process is left. */
bool runs_choose(const process_array *all, const struct run_choice *choice, process_array *chosen,
                 struct warnings *warnings, struct error *error);

#endif
