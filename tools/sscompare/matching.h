/* One metric of several runs, row by row. Rows match by name, so the programs may be different
 * builds, under different names, in different folders. */
#ifndef TOOLS_SSCOMPARE_MATCHING_H
#define TOOLS_SSCOMPARE_MATCHING_H

#include "tools/sscompare/plan.h"
#include "tools/sscompare/waiting.h"

struct matched_row {
    const char *call;          /* an MPI call, or NULL */
    const struct place *place; /* that of the last run that has the row */
    enum activity activity;    /* ACTIVITY_WORK, unless the metric is sampled */
    double *values;            /* by run */
    double *peaks;             /* by run, the most of any one thread; 0 unless that is known */
    double *variances;         /* by run; 0 unless the metric has a column for them */
};

/* It points into the profiles. */
struct matching {
    metric_list metrics; /* by run; NULL for a run that lacks it */
    enum row_kind by;
    bool inclusive; /* what a function called counts too, but for any waiting */
    bool same_run;  /* all come from the same files, so that even addresses match */
    bool calls;     /* of a sampled metric, take only the MPI calls, each at its site */

    ARRAY(struct matched_row) rows;
    double *totals, *work, *variances; /* by run; the variances are those of the totals */
};

/* The fields before the blank line are set, and the rest is zeroed. */
void matching_fill(struct matching *matching);
void matching_free(struct matching *matching);

#endif
