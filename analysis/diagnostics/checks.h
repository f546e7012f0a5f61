/* The checks that tell when a profile's figures may mislead. Each adds to its warnings. */
#ifndef ANALYSIS_DIAGNOSTICS_CHECKS_H
#define ANALYSIS_DIAGNOSTICS_CHECKS_H

#include "analysis/diagnostics/escapes.h"

struct seen_point {
    struct point point;
    const struct process *process;
};

/* What the checks remember from one file to the next. Zeroed at first. */
struct checks {
    ARRAY(struct seen_point) points;
    bool points_differ;
    ARRAY(struct escape) escapes;
};

/* Checks a file that could be read, whether or not it is in the report. */
void checks_of_file(struct profile *profile, const struct process *process,
                    const struct file_data *data);

/* Checks a process that is in the report, once its totals are set. */
void checks_of_process(struct checks *checks, struct profile *profile,
                       const struct process *process, const struct file_data *data);

/* Checks the finished profile, and frees what `checks` holds. */
void checks_finish(struct checks *checks, struct profile *profile);

#endif
