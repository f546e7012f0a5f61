/* What a pass over the trace finds, in the job's own numbers. Every figure is an integer that adds
 * up in any order, so the answer does not depend on how the work was shared. Zeroed, it is empty.
 */
#ifndef ANALYSIS_TRACE_FINDINGS_H
#define ANALYSIS_TRACE_FINDINGS_H

#include "analysis/trace/clock.h"
#include "analysis/trace/kinds.h"

/* The part of a wait for which its cause was itself in an MPI call, and the site of the longest. */
struct found_indirect {
    int64_t time, longest;
    uint32_t site;
};

struct found_wait {
    struct found_wait_key {
        uint32_t site, kind, cause_site; /* the last may be JOB_NONE */
    } key;
    uint64_t count;
    int64_t time, longest;
    struct found_indirect indirect;
};

struct found_unmatched {
    struct found_unmatched_key {
        uint32_t site, kind, reason;
        int32_t peer;
    } key;
    int32_t tag;
    uint64_t count, bytes;
};

/* A sample that a rank took on its way to a site where another waited for it. */
struct found_sample {
    uint32_t site, stream, stack, periods;
};

/* Either site may be JOB_NONE. */
struct found_stretch {
    struct found_stretch_key {
        uint32_t member, from, to, inside;
    } key;
    int64_t time;
};

/* Time that is selected. */
struct found_member {
    uint32_t member;
    bool failed; /* its file could not be read again */
    uint64_t calls;
    int64_t communicating, starting;
};

/* Rows with equal keys may recur. */
struct findings {
    struct match_counts counts;
    struct clock_facts facts;
    ARRAY(struct found_wait) waits;
    ARRAY(struct found_unmatched) unmatched;
    ARRAY(struct found_sample) samples;
    ARRAY(struct found_stretch) stretches;
    ARRAY(struct found_member) members;
};

pack_function findings_pack;
void findings_merge(void *sum, const void *findings);

/* Frees findings from malloc(). */
void findings_delete(void *findings);
void findings_free(struct findings *findings);

/* Saturates, for the sums of damaged times. */
static inline void findings_add(int64_t *sum, int64_t time) {
    if (__builtin_add_overflow(*sum, time, sum))
        *sum = INT64_MAX;
}

static inline void found_indirect_add(struct found_indirect *sum,
                                      const struct found_indirect *part) {
    findings_add(&sum->time, part->time);
    if (part->longest > sum->longest || (part->longest == sum->longest && part->site < sum->site)) {
        sum->longest = part->longest;
        sum->site = part->site;
    }
}

#endif
