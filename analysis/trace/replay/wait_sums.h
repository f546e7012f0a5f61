/* A hash table that sums one member's waits by site and cause. Every wait of a run comes here, and
 * a worker's many tables do not fit in the cache. So each sum lies in its slot and fills one cache
 * line, which common/map.h cannot offer. A zeroed table is empty. */
#ifndef ANALYSIS_TRACE_REPLAY_WAIT_SUMS_H
#define ANALYSIS_TRACE_REPLAY_WAIT_SUMS_H

#include "analysis/trace/read/world.h"

/* The part of some waits for which their cause was itself held up in an MPI call. */
struct indirect_sum {
    int64_t time, longest;
    uint32_t site; /* the call that held it up for `longest` */
};

struct wait_sum {
    struct wait_key {
        uint32_t site, kind;
        uint32_t cause_site; /* WORLD_NONE after wait_sums_thin_out() has dropped it */
    } key;
    uint64_t count;
    int64_t time, longest;
    struct indirect_sum indirect;
};

/* One wait of one call. */
struct wait {
    struct wait_key key;
    int64_t end;
    struct time_span held_up; /* when its cause was itself held up in an MPI call */
    uint32_t held_up_site;
};

/* Returns the sum for a part of a wait. A wait is counted in the part in which it ends. */
static inline struct wait_sum wait_sum_of(const struct wait *wait, struct time_span part) {
    struct time_span held_up = time_overlap(part, wait->held_up);
    int64_t time = part.to - part.from;
    int64_t indirect = held_up.from < held_up.to ? held_up.to - held_up.from : 0;
    return (struct wait_sum){
        wait->key, part.to == wait->end, time, time, {indirect, indirect, wait->held_up_site}};
}

typedef ARRAY(struct wait_sum) wait_sum_array;

struct wait_sums {
    void *block;
    struct wait_sum *slots; /* aligned within `block`; a free slot is zeroed */
    uint32_t slot_count, count;
    uint32_t kept; /* the count after the last thinning */
};

/* Returns the slot where the search for a key starts. */
static inline uint32_t wait_sums_home(const struct wait_sums *sums, struct wait_key key) {
    uint64_t hash = (((uint64_t)key.site << 32 | key.cause_site) + ((uint64_t)key.kind << 30)) *
                    0x9e3779b97f4a7c15u;
    return (uint32_t)((hash >> 32) * sums->slot_count >> 32);
}

void wait_sums_add(struct wait_sums *sums, const struct wait_sum *wait);

/* If there are more than `most` sums, merges the lighter ones by dropping their causes. */
void wait_sums_thin_out(struct wait_sums *sums, size_t most);

/* Appends the sums to an array, and leaves the table empty. */
void wait_sums_move(struct wait_sums *sums, wait_sum_array *to);

#endif
