/* The parts of a run for which the HTML page gets figures of their own.
 *
 * The page must show any caliper range and any phase without the files, but a run can have millions
 * of intervals. So some caliper points are chosen as marks, which divide the run into blocks. A
 * segment is the intervals of one block that have the same label. Every range between two marks,
 * and every phase within it, then consists of whole segments, which the page adds up.
 *
 * Marks go by number. So a range between labels that have other numbers in other processes stays
 * one block, because no -calipers could select a part of it. */
#ifndef ANALYSIS_MODEL_SEGMENTS_H
#define ANALYSIS_MODEL_SEGMENTS_H

#include "analysis/run/process.h"
#include "analysis/run/range.h"

/* Segment S lies in block S / segments_kinds(). The remainder, its kind, is one of the first two
 * values, or SEGMENTS_LABELS plus the index of a label. */
enum { SEGMENTS_UNLABELLED, SEGMENTS_OTHER_LABELS, SEGMENTS_LABELS };

/* Zeroed, it makes the whole run segment 0. */
struct segments {
    ARRAY(struct point) marks; /* at least two; the last one ends the last block */
    bool open;                 /* the last mark is no point, but where the process stopped */
    bool uneven;               /* the range's labels are not the same points in all processes */
    size_t intervals, count;   /* of the process that has most */
    struct map labels;         /* the texts of those that get segments of their own */
    size_t labels_merged;      /* how many other labels there are */
    bool small;                /* there is room for the stacks of each process in each segment */
};

/* Chooses the segments from the processes' timelines, which inputs_open() must have read. The
 * marks' labels are interned in `names`. Leaves `segments` zeroed if nothing is selected. */
void segments_plan(struct segments *segments, const process_array *processes,
                   const struct range *range, const char *phase, struct names *names);
void segments_free(struct segments *segments);

/* The segment of the interval that a point opens. Any thread may call it. */
uint32_t segments_find(const struct segments *segments, const struct point *point);

static inline size_t segments_kinds(const struct segments *segments) {
    return SEGMENTS_LABELS + map_count(&segments->labels);
}

/* The segment after the last block. It holds launchers and helpers, which no range selects. */
static inline uint32_t segments_aside(const struct segments *segments) {
    return (uint32_t)((segments->marks.count - 1) * segments_kinds(segments));
}

#endif
