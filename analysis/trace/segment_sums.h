/* Sums the waits and the critical path by segment and by phase, during one visit of the trace. */
#ifndef ANALYSIS_TRACE_SEGMENT_SUMS_H
#define ANALYSIS_TRACE_SEGMENT_SUMS_H

#include "analysis/trace/state.h"

struct segment_sums {
    struct trace *trace;            /* its `by_segment` gets the result */
    ARRAY(struct wait_sums) phases; /* for each label of the segments */
};

struct segment_sums segment_sums_start(struct trace *trace);
void segment_sums_add_wait(struct segment_sums *sums, const struct wait *wait,
                           struct time_span span);
void segment_sums_add_path(struct segment_sums *sums, uint32_t member, struct time_span span);

/* Makes the phases' tables, and frees the sums. */
void segment_sums_finish(struct segment_sums *sums);

#endif
