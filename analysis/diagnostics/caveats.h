/* The checks that tell when a profile's figures may mislead. Each adds to its warnings. */
#ifndef ANALYSIS_DIAGNOSTICS_CAVEATS_H
#define ANALYSIS_DIAGNOSTICS_CAVEATS_H

#include "analysis/model/profile.h"

struct seen_point {
    struct point point;
    const struct process *process;
};

/* What the checks remember from one file to the next. Zeroed at first. */
struct caveats {
    bool selects; /* a range or a phase was asked for */
    ARRAY(struct seen_point) points;
    bool points_differ;
    double cpu_seconds, sampled_seconds, rounding_seconds;
};

/* For every file that could be read, whether it is in the report or not. */
void caveats_of_file(struct profile *profile, const struct process *process,
                     const struct file_data *data);

/* For a process in the report, once its totals are set. */
void caveats_of_process(struct caveats *caveats, struct profile *profile,
                        const struct process *process, const struct file_data *data);

/* For the finished profile. Releases `caveats`. */
void caveats_finish(struct caveats *caveats, struct profile *profile);

#endif
