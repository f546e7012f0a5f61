/* One member's waits, summed by site and cause. Every wait of a run comes here, and a worker's many
 * tables do not fit in the cache: so a sum lies in its slot, one line long, which common/map.h
 * cannot offer. Zeroed, it is empty. */
#ifndef ANALYSIS_TRACE_WAIT_SUMS_H
#define ANALYSIS_TRACE_WAIT_SUMS_H

#include "analysis/trace/findings.h"

struct wait_sums {
    void *block;
    struct found_wait *slots; /* within `block`; a free one has no count */
    uint32_t slot_count, count;
    uint32_t kept; /* after they were last thinned out */
};

static inline uint32_t wait_sums_home(const struct wait_sums *sums, struct found_wait_key key) {
    uint64_t hash = (((uint64_t)key.site << 32 | key.cause_site) + ((uint64_t)key.kind << 30)) *
                    0x9e3779b97f4a7c15u;
    return (uint32_t)((hash >> 32) * sums->slot_count >> 32);
}

void wait_sums_add(struct wait_sums *sums, const struct found_wait *wait);

/* If there are more than `most`, the lighter causes lose their names. */
void wait_sums_thin_out(struct wait_sums *sums, size_t most);

/* Moves them to the findings, and leaves `sums` empty. */
void wait_sums_hand_over(struct wait_sums *sums, struct findings *findings);

#endif
