/* How a quantity varies over processes, in constant space. Members are numbered from 0 and must be
 * added in that order; one that adds nothing counts as zero. A zeroed spread is empty. */
#ifndef ANALYSIS_MODEL_SPREAD_H
#define ANALYSIS_MODEL_SPREAD_H

#include <stddef.h>

struct spread {
    double sum, mean, min, max;
    size_t min_member, max_member; /* the first, if several are equal */
    size_t member;                 /* the one being added up */
    double pending;
};

/* A member may add several times. */
void spread_add(struct spread *spread, size_t member, double value);

/* Once, before any field but `sum` is read. */
void spread_finish(struct spread *spread, size_t members);

#endif
