/* Reads one stream's calls in order, a few kilobytes at a time and with no descriptor in between.
 */
#ifndef ANALYSIS_TRACE_LANE_H
#define ANALYSIS_TRACE_LANE_H

#include "analysis/trace/survey.h"

/* `extra` is as in the file. */
struct lane_operation {
    enum format_trace_kind kind;
    int32_t
        peer; /* apart from the tag: copied as one word, they would stall on the decoder's store */
    uint32_t call; /* the one that described it */
    int32_t tag;
    uint64_t comm, bytes, extra, request;
};

struct lane {
    const struct survey *survey;
    const struct survey_lane *plan;
    bool times_only; /* of the operations, only runs of polls are wanted */

    /* The current call. */
    bool present, unfinished;
    uint32_t site; /* of the survey */
    uint32_t call;
    uint64_t start, end; /* ticks */
    ARRAY(struct lane_operation) operations;

    bool failed; /* the file changed or went away */
    uint32_t next_piece;
    uint64_t offset, left; /* what the buffer still lacks of its piece */
    const uint8_t *at, *safe, *limit;
    struct lane_buffer *buffer;
};

/* At the first call of one of the survey's lanes. */
void lane_open(struct lane *lane, const struct survey *survey, size_t index, bool times_only);

/* Moves to the next call, and gives `present`. */
bool lane_next(struct lane *lane);

/* For a lane of `times_only` whose call ends by `ticks`: moves to the first that ends later.
 * Gives the site of the call before that. */
uint32_t lane_skip(struct lane *lane, uint64_t ticks);

/* Brings what a lane's next calls will need into the cache, while another lane is being read. A
 * processor drops most of a burst of such hints, so they are given a few at a time. */
struct lane_warming {
    const uint8_t *at, *end;
    const struct format_trace_item *slots;
};

/* `lane` may be NULL. The result is valid until the lane moves. */
struct lane_warming lane_warming_of(const struct lane *lane);

/* Any byte may be the number of a slot, and a wrong guess does no harm. */
static inline void lane_warm(struct lane_warming *warming) {
    for (int i = 0; i < 2 && warming->at < warming->end; i++) {
        const struct format_trace_item *slot = &warming->slots[*warming->at++];
        __builtin_prefetch(slot, 1);
        __builtin_prefetch(&slot->key, 1);
    }
}

void lane_free(struct lane *lane);

/* The ticks of the current call that were spent in MPI: of a run of polls, not all. */
static inline uint64_t lane_inside(const struct lane *lane) {
    const struct lane_operation *first = lane->operations.items;
    uint64_t length = lane->end - lane->start;
    if (!lane->operations.count || first->kind != FORMAT_TRACE_POLLS)
        return length;
    return first->extra > length >> FORMAT_TRACE_SHIFT
               ? 0
               : length - (first->extra << FORMAT_TRACE_SHIFT);
}

#endif
