/* Fits a line to each clock. A message that a clock received bounds its correction from below, and
 * one that it sent from above; the line keeps as far from both as it can. */
#include "analysis/trace/clock.h"
#include "common/order.h"

#include <math.h>

#define DRIFT_MAX 1e-3
#define ROOM_NS 1e5     /* with this much on each side, a wall clock knows better */
#define TOUCH_NS 100.0  /* kept from a bound that has nothing opposite it */
#define DRIFT_COST 0.02 /* the room that a drift must gain, as a share of what it moves */
enum { HALVINGS = 50, SWEEPS_MAX = 30 };

/* The correction at time t is offset + drift * t. */
struct line {
    double offset, drift;
};

struct bound {
    double time, value;
};

typedef ARRAY(const struct clock_pair *) pair_list;

struct node {
    pair_list pairs; /* to it and from it */
    struct line line;
    bool placed, settled;
};

struct fit {
    struct clock *clocks;
    struct node *nodes;
    size_t count;
    const struct clock_facts *facts;
    double first, last; /* the times of all messages */
    ARRAY(struct bound) below, above;
};

static double corrected(struct line line, int64_t time) {
    return (double)time + line.offset + line.drift * (double)time;
}

static uint32_t other_of(const struct clock_pair *pair, uint32_t clock) {
    return pair->from == clock ? pair->to : pair->from;
}

static const struct clock_pair *reverse_of(const struct fit *fit, const struct clock_pair *pair) {
    uint32_t key[] = {pair->to, pair->from};
    size_t index = map_find(&fit->facts->index, key, sizeof key);
    return index == MAP_MISSING ? NULL : &fit->facts->pairs.items[index];
}

static void add_bounds(struct fit *fit, const struct clock_pair *pair, uint32_t clock) {
    struct line other = fit->nodes[other_of(pair, clock)].line;
    array_each (point, &pair->hull) {
        int64_t sent = point->sent, received = sent + point->delay;
        if (pair->to == clock)
            array_push(&fit->below, {(double)received, corrected(other, sent) - (double)received});
        else
            array_push(&fit->above, {(double)sent, corrected(other, received) - (double)sent});
    }
}

/* The offsets that the bounds allow with one drift, and how their range grows with the drift. */
struct band {
    double low, high, growth;
};

static struct band band_at(const struct fit *fit, double drift) {
    struct band band = {-INFINITY, INFINITY, 0};
    double low_time = 0, high_time = 0;
    array_each (bound, &fit->below)
        if (bound->value - drift * bound->time > band.low)
            band.low = bound->value - drift * (low_time = bound->time);
    array_each (bound, &fit->above)
        if (bound->value - drift * bound->time < band.high)
            band.high = bound->value - drift * (high_time = bound->time);
    band.growth = low_time - high_time;
    return band;
}

/* The width is concave in the drift, so halving finds its peak. */
static double best_drift(const struct fit *fit) {
    struct band band = band_at(fit, 0);
    double sign = band.growth < 0 ? -1 : 1, near = 0, far = DRIFT_MAX;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (near + far) / 2;
        band = band_at(fit, sign * middle);
        double width = band.high - band.low;
        double cost = width < 0 ? 0 : DRIFT_COST * (fit->last - fit->first);
        *(width < 2 * ROOM_NS && sign * band.growth > cost ? &near : &far) = middle;
    }
    return sign * near;
}

/* Against the clocks that are placed. */
static void place(struct fit *fit, uint32_t clock) {
    struct node *node = &fit->nodes[clock];
    fit->below.count = fit->above.count = 0;
    array_each (pair, &node->pairs)
        if (fit->nodes[other_of(*pair, clock)].placed)
            add_bounds(fit, *pair, clock);
    double drift = best_drift(fit), wall = fit->clocks[clock].wall - fit->clocks[0].wall;
    struct band band = band_at(fit, drift);
    double width = band.high - band.low, offset = band.low + width / 2;
    if (isinf(width) || (width > 2 * ROOM_NS && wall > band.low && wall < band.high))
        offset = fmin(fmax(wall, band.low + TOUCH_NS), band.high - TOUCH_NS);
    node->line = (struct line){offset, drift};
    node->placed = true;
}

/* Outwards from clock 0, over pairs that are bounded both ways for as long as there are any. */
static void place_all(struct fit *fit) {
    ARRAY(uint32_t) queues[2] = {0};
    size_t taken[2] = {0};
    for (uint32_t unplaced = 0; unplaced < fit->count;) {
        size_t queue = taken[0] == queues[0].count;
        uint32_t clock =
            taken[queue] < queues[queue].count ? queues[queue].items[taken[queue]++] : unplaced++;
        if (fit->nodes[clock].placed)
            continue;
        place(fit, clock);
        array_each (pair, &fit->nodes[clock].pairs)
            if (!fit->nodes[other_of(*pair, clock)].placed)
                array_push(&queues[!reverse_of(fit, *pair)], other_of(*pair, clock));
    }
    array_free(&queues[0]);
    array_free(&queues[1]);
}

static bool any_backwards(const struct fit *fit) {
    array_each (pair, &fit->facts->pairs)
        array_each (point, &pair->hull)
            if (corrected(fit->nodes[pair->to].line, point->sent + point->delay) <
                corrected(fit->nodes[pair->from].line, point->sent))
                return true;
    return false;
}

/* How far from the fitted line the true one may be, by the messages between two clocks alone. */
static double pair_error(struct fit *fit, const struct clock_pair *pair, uint32_t clock) {
    const struct clock_pair *reverse = reverse_of(fit, pair);
    if (!reverse)
        return INFINITY;
    fit->below.count = fit->above.count = 0;
    add_bounds(fit, pair, clock);
    add_bounds(fit, reverse, clock);
    struct line line = fit->nodes[clock].line;
    double error = 0, widest = best_drift(fit);
    for (int sign = -1; sign <= 1; sign += 2) {
        double near = widest, far = sign * DRIFT_MAX;
        for (int i = 0; i < HALVINGS; i++) {
            struct band band = band_at(fit, (near + far) / 2);
            *(band.high >= band.low ? &near : &far) = (near + far) / 2;
        }
        struct band band = band_at(fit, near);
        for (int corner = 0; corner < 4; corner++) {
            double offset = corner & 1 ? band.low : band.high;
            double time = corner & 2 ? fit->first : fit->last;
            error = fmax(error, fabs(offset - line.offset + (near - line.drift) * time));
        }
    }
    return error;
}

/* Errors add up along the best chain of pairs from clock 0 (Dijkstra). */
static void bound_errors(struct fit *fit) {
    struct clock *clocks = fit->clocks;
    for (size_t i = 0; i < fit->count; i++)
        clocks[i].error = i ? INFINITY : 0;
    for (uint32_t best = 0; best != UINT32_MAX;) {
        fit->nodes[best].settled = true;
        array_each (pair, &fit->nodes[best].pairs) {
            uint32_t other = (*pair)->to;
            if (!fit->nodes[other].settled)
                clocks[other].error =
                    fmin(clocks[other].error, clocks[best].error + pair_error(fit, *pair, other));
        }
        best = UINT32_MAX;
        for (uint32_t i = 0; i < fit->count; i++)
            if (!fit->nodes[i].settled &&
                clocks[i].error < (best == UINT32_MAX ? INFINITY : clocks[best].error))
                best = i;
    }
}

static int compare_pairs(const void *left, const void *right) {
    const struct clock_pair *a = *(const struct clock_pair *const *)left;
    const struct clock_pair *b = *(const struct clock_pair *const *)right;
    return ORDER(a->from, b->from) ?: ORDER(a->to, b->to);
}

void clock_fit(struct clock *clocks, size_t count, struct clock_facts *facts) {
    struct fit fit = {
        clocks,           memory_zeroed(count, sizeof *fit.nodes), count, facts, .first = INFINITY,
        .last = -INFINITY};
    array_each (pair, &facts->pairs) {
        array_push(&fit.nodes[pair->from].pairs, pair);
        array_push(&fit.nodes[pair->to].pairs, pair);
        fit.first = fmin(fit.first, (double)pair->hull.items[0].sent);
        fit.last = fmax(fit.last, (double)pair->hull.items[pair->hull.count - 1].sent);
    }
    for (size_t i = 0; i < count; i++)
        array_sort(&fit.nodes[i].pairs, compare_pairs);
    place_all(&fit);
    for (int sweep = 0; count > 2 && sweep < SWEEPS_MAX && any_backwards(&fit); sweep++)
        for (uint32_t i = 1; i < count; i++)
            place(&fit, i);
    bound_errors(&fit);
    for (size_t i = 0; i < count; i++) {
        struct line line = fit.nodes[i].line;
        clocks[i].scale *= 1 + line.drift;
        clocks[i].offset = line.offset;
        clocks[i].wall -= line.offset;
        clocks[i].drift = -line.drift;
        array_free(&fit.nodes[i].pairs);
    }
    free(fit.nodes);
    array_free(&fit.below);
    array_free(&fit.above);
}
