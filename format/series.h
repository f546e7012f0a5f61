/* Defines a series: two figures of a process or thread over time, in a state chunk of fixed size.
 *
 * A series holds the figures at every multiple of a step, from the first anchor to its latest
 * reading. When those no longer fit, the step doubles. The figures for time T are always at index
 * T % FORMAT_SERIES_SLOTS. That number is odd, so the multiples of any step have different indices,
 * and nothing has to move when the step doubles. Async-signal-safe. */
#ifndef FORMAT_SERIES_H
#define FORMAT_SERIES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum format_series_type {
    FORMAT_STATE_PROCESS_SERIES = 2, /* stream 0: CPU nanoseconds, and resident bytes or 0 */
    FORMAT_STATE_MPI_SERIES,         /* a thread's stream: ticks in MPI calls, and their number */
    FORMAT_STATE_IO_SERIES,          /* the same for I/O calls */
};

enum {
    FORMAT_SERIES_SLOTS = 251,
    FORMAT_SERIES_FIRST_BITS = 21, /* the first step is 2 to this power, in ticks */
    FORMAT_SERIES_DOUBLINGS_MAX = 35,
};

struct format_series_figures {
    uint64_t time;   /* a total since the start, which is taken to grow evenly between readings */
    uint64_t amount; /* taken to stay the same until the next reading */
};

struct format_series_reading {
    uint64_t ticks; /* from the first anchor */
    struct format_series_figures figures;
};

/* Zeroed, it is empty. */
struct format_series {
    uint64_t doublings;
    uint64_t call_ticks; /* when the I/O call that is under way began, or 0 */
    struct format_series_reading latest;
    struct format_series_figures slots[FORMAT_SERIES_SLOTS];
};

_Static_assert(sizeof(struct format_series) == 4056, "its size is part of the format");

static inline bool format_is_series(unsigned state_type, size_t size) {
    return state_type >= FORMAT_STATE_PROCESS_SERIES && state_type <= FORMAT_STATE_IO_SERIES &&
           size >= sizeof(struct format_series);
}

static inline uint64_t format_series_step(const struct format_series *series) {
    uint64_t doublings = series->doublings;
    doublings = doublings < FORMAT_SERIES_DOUBLINGS_MAX ? doublings : FORMAT_SERIES_DOUBLINGS_MAX;
    return UINT64_C(1) << (FORMAT_SERIES_FIRST_BITS + doublings);
}

/* The first multiple of the step that is later than `ticks`. */
static inline uint64_t format_series_after(const struct format_series *series, uint64_t ticks) {
    return (ticks | (format_series_step(series) - 1)) + 1;
}

/* Adds `time`, spread evenly from `start` to `end`, and makes `amount` the amount from `end` on.
 * `start` may lie before the latest reading. The order of the stores keeps the series readable if
 * the process is killed. */
static inline void format_series_add(struct format_series *series, uint64_t start, uint64_t end,
                                     uint64_t time, uint64_t amount) {
    const struct format_series_reading before = series->latest;
    end = end > before.ticks ? end : before.ticks;
    start = start < end ? start : end;
    while (end >= FORMAT_SERIES_SLOTS * format_series_step(series)) {
        if (series->doublings >= FORMAT_SERIES_DOUBLINGS_MAX)
            return;
        series->doublings++;
    }
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    for (uint64_t at = format_series_after(series, start < before.ticks ? start : before.ticks);
         at <= end; at += format_series_step(series)) {
        struct format_series_figures *slot = &series->slots[at % FORMAT_SERIES_SLOTS];
        if (at > before.ticks)
            *slot = before.figures;
        if (at > start)
            slot->time += (uint64_t)((unsigned __int128)time * (at - start) / (end - start));
    }
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    series->latest.ticks = end;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    series->latest.figures = (struct format_series_figures){before.figures.time + time, amount};
}

/* Lists a series in the order of time, and returns the number of readings. The first is at 0 ticks.
 * Whatever the series holds, the ticks rise and the total never falls. */
static inline size_t format_series_list(const struct format_series *series,
                                        struct format_series_reading out[FORMAT_SERIES_SLOTS + 1]) {
    size_t count = 1;
    out[0] = (struct format_series_reading){0};
    for (uint64_t i = 1; i < FORMAT_SERIES_SLOTS; i++) {
        uint64_t at = i * format_series_step(series);
        struct format_series_figures slot = series->slots[at % FORMAT_SERIES_SLOTS];
        if (at < series->latest.ticks && slot.time >= out[count - 1].figures.time &&
            slot.time <= series->latest.figures.time)
            out[count++] = (struct format_series_reading){at, slot};
    }
    if (series->latest.ticks)
        out[count++] = series->latest;
    return count;
}

#endif
