/* Finds the files that are one job although their run ids differ, as they do under a launcher that
 * gives its ranks no common id. */
#ifndef ANALYSIS_RUN_JOBS_H
#define ANALYSIS_RUN_JOBS_H

#include "analysis/run/process.h"

/* Runs are joined only if their ranks differ, and they agree in the job's size, the experiments and
 * ssrun's -ranks. */
enum join_rule {
    JOIN_EVIDENT,  /* they must also have the same program, and overlap in time */
    JOIN_POSSIBLE, /* that is enough, because the user asked for a sum */
};

/* Gives all processes of a job the run id of its first, and sets their `joined` or `ambiguous`. */
void jobs_join(const process_array *processes, enum join_rule rule);

#endif
