/* Sums the waits and the critical path by segment and by phase, during one visit of the trace. */
#ifndef ANALYSIS_TRACE_SEGMENT_SUMS_H
#define ANALYSIS_TRACE_SEGMENT_SUMS_H

#include "analysis/trace/state.h"

struct segment_sums {
    struct trace *trace;            /* its `by_segment` gets the result */
    ARRAY(struct wait_sums) phases; /* for each label of the segments */
};

/* Returns the segment that a member is in at some time, and sets `until` to the end of that caliper
 * interval. A rank that the user left out is in segments_aside(). `context` is the trace's state.
 */
uint32_t segment_sums_segment_at(const void *context, uint32_t number, int64_t time,
                                 int64_t *until);

struct segment_sums segment_sums_start(struct trace *trace);
void segment_sums_add_wait(struct segment_sums *sums, const struct wait *wait,
                           struct time_span span);
void segment_sums_add_path(struct segment_sums *sums, uint32_t member, struct time_span span);

/* Makes the phases' tables, and frees the sums. */
void segment_sums_finish(struct segment_sums *sums);

#endif
