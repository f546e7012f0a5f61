/* Converts the ticks of a host's clock to the time that all hosts share, which is in nanoseconds.
 * Each clock is a line, with an offset and a rate. A clock that wandered too much for a line also
 * has a repair for each slice of time. */
#ifndef ANALYSIS_TRACE_CLOCKS_CLOCK_H
#define ANALYSIS_TRACE_CLOCKS_CLOCK_H

#include "common/array.h"

#include <stdint.h>

/* Times are cut off at about 36 years, so that sums of a few do not overflow. */
#define CLOCK_TIME_MAX (INT64_C(1) << 60)

/* The run, cut into equal slices of time. */
struct clock_slices {
    int64_t start, length;
    uint32_t count;
};

/* The times of a slice move forward by `shift`. They are also raised to `floor`, where the slices
 * before it now end, so that the clock never runs backwards. */
struct clock_repair {
    int64_t shift, floor;
};

struct clock {
    uint64_t origin; /* a reading of the clock, in ticks; a double would round it */
    double scale;    /* nanoseconds per tick */
    double offset;   /* the shared time at `origin` */
    double wall;     /* the host's wall clock at time 0, less a constant that all hosts share */
    double drift;    /* how much too fast the fit found the clock to run, as a fraction */
    double error;    /* a bound on the fit's error, in nanoseconds */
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
    double exact = (double)(int64_t)(ticks - clock->origin) * clock->scale + clock->offset;
    int64_t time = __builtin_expect(exact >= 0 && exact < (double)CLOCK_TIME_MAX, 1)
                       ? (int64_t)(exact + 0.5)
                       : clock_bounded(exact + __builtin_copysign(0.5, exact));
    if (__builtin_expect(!clock->repairs.count, 1))
        return time;
    const struct clock_repair *repair = &clock->repairs.items[clock_slice(&clock->slices, time)];
    return time + repair->shift > repair->floor ? time + repair->shift : repair->floor;
}

#endif
