/* The POP metrics. Useful time is that outside MPI, and a rank's run time leaves out starting and
 * ending MPI. */
#ifndef ANALYSIS_DIAGNOSTICS_EFFICIENCY_H
#define ANALYSIS_DIAGNOSTICS_EFFICIENCY_H

#include "analysis/model/spread.h"

#include <math.h>

/* Fractions; NAN if there is nothing to divide by. */
struct efficiency {
    double load_balance;  /* the mean useful time over the longest */
    double communication; /* the longest useful time over the longest run time */
    double parallel;      /* their product */
};

static inline struct efficiency efficiency_of(const struct spread *useful,
                                              const struct spread *running) {
    return (struct efficiency){useful->max > 0 ? useful->mean / useful->max : NAN,
                               running->max > 0 ? useful->max / running->max : NAN,
                               running->max > 0 ? useful->mean / running->max : NAN};
}

#endif
