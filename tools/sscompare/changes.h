/* How one metric differs between two sides, row by row, and how much of that chance may explain. */
#ifndef TOOLS_SSCOMPARE_CHANGES_H
#define TOOLS_SSCOMPARE_CHANGES_H

#include "common/json.h"
#include "tools/sscompare/matching.h"

struct change {
    const char *call;          /* an MPI call, or NULL */
    const struct place *place; /* B's, if it has the row */
    bool waiting;
    double values[SIDES]; /* the means of each side's runs */
    double noise;         /* a change that chance could explain; 0 if nothing tells of any */
};

/* It points into the profiles. */
struct changes {
    struct matching matching; /* A's runs, and then B's */
    size_t runs[SIDES];

    const struct metric *metric; /* of one of B's runs */
    struct change total, work, waiting;
    ARRAY(struct change) rows; /* work before waiting, and in each the largest change first */
};

/* The fields before the blank line are set, and the rest is zeroed. This fills the matching. */
void changes_find(struct changes *changes);
void changes_free(struct changes *changes);

/* Compares a figure that is not sampled. `values` has it for A's runs, and then for B's. */
struct change change_of(const double *values, const size_t runs[SIDES]);

/* B less A; 0 where they differ only by the rounding of sums. */
double change_amount(const struct change *change);

/* The first adds to the open object, and the second adds an object to the open array. */
void change_json(struct json *json, const struct change *change);
void changes_row_json(struct json *json, const struct changes *changes, const struct change *row);

static inline bool changes_have_repeats(const size_t runs[SIDES]) {
    return runs[SIDE_A] + runs[SIDE_B] > SIDES;
}

#endif
