/* How a run is cut into a bounded number of slices. Marks, which are some of the caliper points,
 * part it into blocks; a slice is the intervals of one block that have one label. So any range
 * between two marks, and any phase within it, is a set of whole slices. */
#ifndef ANALYSIS_SLICES_SLICING_H
#define ANALYSIS_SLICES_SLICING_H

#include "analysis/model/profile.h"

/* Slice S lies in block S / slicing_kinds(). The remainder is one of these, or SLICING_LABELS plus
 * the index of a label. */
enum { SLICING_UNLABELLED, SLICING_OTHER_LABELS, SLICING_LABELS };

/* Its texts are the profile's. */
struct slicing {
    ARRAY(struct point) marks;  /* at least two; the last one ends the last block */
    bool open;                  /* the last mark is no point, but where the process stopped */
    size_t intervals, slices;   /* of the process that has most */
    struct map label_index;     /* by text */
    ARRAY(const char *) labels; /* those that are kept apart */
    size_t labels_merged;       /* how many are not */
};

/* The profile was loaded with these options, `points` among them. */
bool slicing_plan(struct slicing *slicing, struct profile *profile,
                  const struct read_options *options, size_t most_slices, struct error *error);
void slicing_free(struct slicing *slicing);

/* The slice of the interval that a point opens. From any thread. */
uint32_t slicing_slice(const struct slicing *slicing, const struct point *point);

static inline size_t slicing_kinds(const struct slicing *slicing) {
    return SLICING_LABELS + slicing->labels.count;
}

/* The slice after the last block. It holds launchers and helpers, which no range selects. */
static inline uint32_t slicing_aside(const struct slicing *slicing) {
    return (uint32_t)((slicing->marks.count - 1) * slicing_kinds(slicing));
}

#endif
