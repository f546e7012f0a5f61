/* How a figure varies over the processes: its minimum, mean and maximum, kept in constant space.
 *
 * The processes, called members here, are numbered from 0 and must be added in that order. A member
 * that adds nothing counts as zero. A zeroed spread is empty. */
#ifndef ANALYSIS_MODEL_SPREAD_H
#define ANALYSIS_MODEL_SPREAD_H

#include "analysis/run/process.h"

struct spread {
    double sum, mean, min, max;
    const struct process *least, *most; /* set by spread_finish_over(); the first of equal ones */
    uint32_t min_member, max_member;
    size_t member; /* the one that is being added up, in `pending` */
    double pending;
};

/* A member may add several times. */
void spread_add(struct spread *spread, size_t member, double value);

/* Call one of these two once, before reading any field but `sum`. */
void spread_finish(struct spread *spread, size_t members);
void spread_finish_over(struct spread *spread, const process_array *members);

#endif
