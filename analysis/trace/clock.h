/* Puts the hosts' clocks on one axis. Each gets an offset and a drift, fitted to what the messages
 * prove, and where a clock wandered too much for that, the smallest repair of each slice of time.
 */
#ifndef ANALYSIS_TRACE_CLOCK_H
#define ANALYSIS_TRACE_CLOCK_H

#include "analysis/parallel/buffer.h"

/* Times are cut off at about 36 years, so that sums of a few do not overflow. */
#define CLOCK_TIME_MAX (INT64_C(1) << 60)

struct clock_slices {
    int64_t start, length;
    uint32_t count;
};

/* A slice's times move forward by `shift`, and to at least `floor`, where the last slice ended. */
struct clock_repair {
    int64_t shift, floor;
};

struct clock {
    double origin, scale, offset; /* ticks, nanoseconds a tick, and the time at `origin` */
    double wall;                  /* its wall clock at time 0, less a constant of the job */
    double drift, error;          /* what the fit corrected, and its bound in nanoseconds */
    struct clock_slices slices;
    ARRAY(struct clock_repair) repairs; /* one for each slice, or none */
};

static inline uint32_t clock_slice(const struct clock_slices *slices, int64_t time) {
    int64_t index = time > slices->start ? (time - slices->start) / slices->length : 0;
    return index < slices->count ? (uint32_t)index : slices->count - 1;
}

static inline int64_t clock_bounded(double time) {
    time = time < (double)CLOCK_TIME_MAX ? time : (double)CLOCK_TIME_MAX;
    return (int64_t)(time > (double)-CLOCK_TIME_MAX ? time : (double)-CLOCK_TIME_MAX);
}

static inline int64_t clock_time(const struct clock *clock, uint64_t ticks) {
    double exact = ((double)(int64_t)ticks - clock->origin) * clock->scale + clock->offset;
    int64_t time = clock_bounded(exact + __builtin_copysign(0.5, exact));
    if (!clock->repairs.count)
        return time;
    const struct clock_repair *repair = &clock->repairs.items[clock_slice(&clock->slices, time)];
    return time + repair->shift > repair->floor ? time + repair->shift : repair->floor;
}

/* Something that began at `sent` on one clock ended `delay` later on another. */
struct clock_point {
    int64_t sent, delay;
};

/* What is known from one clock to another. */
struct clock_pair {
    uint32_t from, to;
    ARRAY(struct clock_point) hull; /* the lower convex hull, which is all that bounds a line */
    ARRAY(int64_t) least;           /* the least delay of each slice */
};

/* Zeroed, it is empty and gathers hulls; with slices, it gathers their least delays. Neither
 * depends on the order of its facts. */
struct clock_facts {
    struct clock_slices slices;
    struct map index;
    ARRAY(struct clock_pair) pairs;
    size_t last; /* the pair that was used last */
};

void clock_note(struct clock_facts *facts, uint32_t from, uint32_t to, int64_t sent,
                int64_t received);

void clock_facts_add(struct clock_facts *sum, const struct clock_facts *facts);
void clock_facts_pack(struct buffer *buffer, struct clock_facts *facts);

/* Corrects each clock's rate and offset, and sets its error. Clock 0 stays as it is. */
void clock_fit(struct clock *clocks, size_t count, struct clock_facts *facts);

/* Adds to the clocks' repairs what the facts' slices need. False if there was nothing to add. */
bool clock_repair(struct clock *clocks, size_t count, const struct clock_facts *facts);

#endif
