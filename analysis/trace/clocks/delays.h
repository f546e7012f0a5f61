/* Collects how long messages seem to take from one clock to another, and corrects the clocks with
 * that. No message arrives before it is sent, so each delay limits the difference of two clocks. */
#ifndef ANALYSIS_TRACE_CLOCKS_DELAYS_H
#define ANALYSIS_TRACE_CLOCKS_DELAYS_H

#include "analysis/parallel/buffer.h"
#include "analysis/trace/clocks/clock.h"

/* A message left at `sent` by one clock, and arrived `delay` later by another. */
struct clock_point {
    int64_t sent, delay;
};

/* The delays from one clock to another. */
struct clock_pair {
    uint32_t from, to;
    ARRAY(struct clock_point) hull; /* the lower convex hull; no other point can limit a line */
    ARRAY(int64_t) least;           /* the least delay in each slice */
};

/* Zeroed, it is empty and collects hulls, for clocks_fit(). With `slices` set, it collects least
 * delays instead, for clocks_repair(). The order in which delays are noted does not matter. */
struct clock_delays {
    struct clock_slices slices;
    struct map index; /* from the two clocks to an index of `pairs` */
    ARRAY(struct clock_pair) pairs;
    size_t last; /* the pair that was used last */
};

void clock_delays_note(struct clock_delays *delays, uint32_t from, uint32_t to, int64_t sent,
                       int64_t received);
void clock_delays_add(struct clock_delays *sum, const struct clock_delays *delays);

/* Packs only the blocks that `delays` owns, as a step of its owner's pack function. */
void clock_delays_pack(struct buffer *buffer, struct clock_delays *delays);

/* Corrects the rate and offset of each clock but the first, and sets its error (fit.c). */
void clocks_fit(struct clock *clocks, size_t count, const struct clock_delays *delays);

/* Adds the repairs that leave no delay negative. Returns false if it added none (repair.c). */
bool clocks_repair(struct clock *clocks, size_t count, const struct clock_delays *delays);

#endif
