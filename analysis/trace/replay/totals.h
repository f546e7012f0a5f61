/* The raw sums that a replay yields, by the world's members and sites. Every figure is an integer
 * that can be added in any order, so the number of workers does not affect the result. */
#ifndef ANALYSIS_TRACE_REPLAY_TOTALS_H
#define ANALYSIS_TRACE_REPLAY_TOTALS_H

#include "analysis/trace/clocks/delays.h"
#include "analysis/trace/kinds.h"
#include "analysis/trace/replay/wait_sums.h"

struct unmatched_sum {
    struct unmatched_key {
        uint32_t site, kind, reason;
        int32_t peer;
    } key;
    int32_t tag; /* the lowest */
    uint64_t count, bytes;
};

/* A sample that a rank took on its way to `site`, while another rank waited for it to get there.
 * Each such site also has one row without a sample, in which `waited` is set. */
struct blamed_sample {
    uint32_t site, stream_id, stack;
    uint64_t periods;
    int64_t waited;   /* the sum of the waits for this site */
    uint64_t covered; /* the periods in those waits; a sample counts once for each */
};

/* A member's selected calls. The profile has such sums too, but not for a time window. */
struct member_sum {
    bool failed; /* its file could not be read again */
    uint64_t calls, unfinished;
    int64_t starting;      /* the time in calls that initialize or finalize MPI */
    int64_t communicating; /* the time in all other calls */

    /* Until world_shared_until(): the time in the first kind of calls, and the waits in the others.
     */
    int64_t shared_starting, shared_waiting;
};

/* Several rows of a list may have the same key. */
struct replay_totals {
    struct match_counts counts;
    uint32_t functions_at_work; /* see steps_functions_at_work() */
    struct clock_delays delays;
    wait_sum_array waits;
    ARRAY(struct unmatched_sum) unmatched;
    ARRAY(struct blamed_sample) samples; /* in the order of their members */
    ARRAY(struct member_sum) members;    /* in order */
};

pack_function totals_pack;

/* Adds the totals of the next worker. */
void totals_add(void *sum, const void *totals);

#endif
