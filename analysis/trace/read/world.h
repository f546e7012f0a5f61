/* The traced ranks of one MPI job: their indexes, clocks and communicators, and the time that the
 * user selected. Every worker of a pass has all of this.
 *
 * A "member" is a rank that has a trace. Members are numbered from 0 in the order of their ranks,
 * without holes. Sites and tracks are numbered across the whole world, member by member. */
#ifndef ANALYSIS_TRACE_READ_WORLD_H
#define ANALYSIS_TRACE_READ_WORLD_H

#include "analysis/trace/clocks/clock.h"
#include "analysis/trace/read/index.h"

/* Stands for no member, no site or no track. */
#define WORLD_NONE UINT32_MAX

/* A span of the time that all clocks share, in nanoseconds. */
struct time_span {
    int64_t from, to;
};

static inline struct time_span time_overlap(struct time_span a, struct time_span b) {
    return (struct time_span){a.from > b.from ? a.from : b.from, a.to < b.to ? a.to : b.to};
}

/* Returns the length of the part of a span that lies before a time. */
static inline int64_t time_before(struct time_span span, int64_t time) {
    return time <= span.from ? 0 : (time < span.to ? time : span.to) - span.from;
}

/* Saturates, because the times of a damaged file can overflow a sum. */
static inline void time_add(int64_t *sum, int64_t time) {
    if (__builtin_add_overflow(*sum, time, sum))
        *sum = INT64_MAX;
}

struct world_member {
    struct rank_index index;
    int rank;
    bool shown; /* the user asked for this rank; the others are read only as partners */
    uint32_t clock, first_site, first_track;
};

struct world_site {
    uint32_t member, track;
};

struct group_member {
    uint32_t number : 31;
    uint32_t side : 1; /* which of an intercommunicator's two groups has it */
};

/* The members of a communicator, in order. An intercommunicator lists both its groups. */
struct world_group {
    ARRAY(struct group_member) members;
    bool inter;
};

/* A zeroed world is empty. A new pointer needs a line in world_pack(). */
struct world {
    ARRAY(struct world_member) members;
    ARRAY(uint32_t) by_rank; /* the member of each rank, or WORLD_NONE */
    ARRAY(struct world_site) sites;
    ARRAY(uint32_t) track_members; /* the member of each track */
    ARRAY(struct clock) clocks;
    struct map comms;            /* numbers the communicators' ids */
    ARRAY(uint32_t) comm_groups; /* the group of each communicator */
    ARRAY(struct world_group) groups;
    struct time_span window; /* the option -time */
    uint64_t calls;
    uint64_t activities; /* the number of events that become activities */
};

/* Derives all the rest from `members`, and aligns the clocks roughly. */
void world_finish(struct world *world);
pack_function world_pack;

/* Returns NULL if no file describes the communicator. */
const struct world_group *world_group_of(const struct world *world, uint64_t comm);

/* Returns how many threads are worth starting for a pass over the traces. */
size_t world_threads(const struct world *world);

/* Returns the worker that reads each member, in an array that the caller frees. Each worker gets a
 * range of members, in order, and all get about the same number of calls. */
uint32_t *world_partition(const struct world *world, size_t workers);

/* Returns the member whose trace was the first that -max-size or a full disk ended, or NULL. */
const struct world_member *world_first_truncated(const struct world *world);

/* Returns the time at which that happened, or CLOCK_TIME_MAX. */
int64_t world_shared_until(const struct world *world);

/* A member's time is "selected" if it was traced, and if -calipers, -phase and -time all ask for
 * it. A stretch is a span that is selected either as a whole or not at all. It includes its end,
 * but not its start. */
struct stretch {
    struct time_span span;
    bool selected;
};

/* Returns the stretch around a time. `spans` is the member's `selected`, or else its `chosen`. */
struct stretch world_stretch_at(const struct world *world, const struct world_member *member,
                                const tick_span_array *spans, int64_t time);

/* Whether an event that ends at that time is selected. */
static inline bool world_selects(const struct world *world, const struct world_member *member,
                                 int64_t time) {
    return world_stretch_at(world, member, &member->index.selected, time).selected;
}

/* Steps through the selected parts of a span. */
struct selected_parts {
    const struct world *world;
    const struct world_member *member;
    struct time_span span;
    size_t next;
};

struct selected_parts world_selected_parts(const struct world *world,
                                           const struct world_member *member,
                                           struct time_span span);
bool world_next_part(struct selected_parts *parts, struct time_span *part);

/* Returns the total length of those parts. */
int64_t world_selected_time(const struct world *world, const struct world_member *member,
                            struct time_span span);

static inline uint32_t world_member_of(const struct world *world, int32_t rank) {
    return (uint32_t)rank < world->by_rank.count ? world->by_rank.items[rank] : WORLD_NONE;
}

/* Converts a reading of the member's clock to the shared time. */
static inline int64_t world_time(const struct world *world, const struct world_member *member,
                                 uint64_t ticks) {
    return clock_time(&world->clocks.items[member->clock], ticks);
}

/* Returns the time from the start to the end of a track's thread. */
static inline struct time_span world_life(const struct world *world, uint32_t track) {
    const struct world_member *member = &world->members.items[world->track_members.items[track]];
    struct tick_span life = member->index.lives.items[track - member->first_track];
    return (struct time_span){world_time(world, member, life.from),
                              world_time(world, member, life.to)};
}

static inline bool world_window_holds(const struct world *world, int64_t time) {
    return time >= world->window.from && time <= world->window.to;
}

#endif
