/* One metric of two profiles, row by row. Rows match by name, so the programs may be different
 * builds, under different names, in different folders. */
#ifndef TOOLS_SSCOMPARE_CHANGES_H
#define TOOLS_SSCOMPARE_CHANGES_H

#include "tools/sscompare/plan.h"

struct change {
    const char *call;          /* an MPI call, or NULL */
    const struct place *place; /* B's, if it has the row */
    double values[SIDES];
    double noise; /* a change that chance in sampling could explain; 0 unless it was sampled */
};

/* It points into the profiles. */
struct changes {
    const struct metric *metrics[SIDES];
    enum row_kind by;
    bool inclusive;
    bool same_run; /* both sides come from the same files, so that even addresses match */
    struct change total;
    ARRAY(struct change) rows; /* largest change first */
};

/* The fields before `total` are set, and the rest is zeroed. */
void changes_find(struct changes *changes);
void changes_free(struct changes *changes);

/* B less A; 0 where they differ only by the rounding of sums. */
double change_amount(const struct change *change);

#endif
