/* Fits a linear correction to each clock. A message that a clock received bounds its correction
 * from below, and one that it sent bounds it from above. The line keeps as far as it can from both
 * kinds of bound. */
#include "analysis/trace/clocks/delays.h"
#include "common/order.h"

#include <math.h>

#define DRIFT_MAX 1e-3

/* If the bounds leave this much room on each side, the wall clock is the better guess. */
#define ROOM_NS 1e5

/* The distance that a line keeps from a bound when there is no bound on its other side. */
#define MARGIN_NS 100.0

/* A drift is accepted only if it gains room, by this fraction of how far it moves the line. */
#define DRIFT_COST 0.02

enum { BISECTIONS = 50, SWEEPS_MAX = 30 };

/* The correction at time t is offset + drift * t. */
struct line {
    double offset, drift;
};

struct bound {
    double time, value;
};

typedef ARRAY(const struct clock_pair *) pair_list;

/* The clocks and their pairs form a graph. */
struct node {
    pair_list pairs; /* those that lead to this clock or from it */
    struct line line;
    bool placed;  /* it has a line */
    bool settled; /* its error is final */
};

struct fit {
    struct clock *clocks;
    struct node *nodes;
    size_t count;
    const struct clock_delays *delays;
    double first, last; /* when the first and the last message were sent */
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
    size_t index = map_find(&fit->delays->index, key, sizeof key);
    return index == MAP_MISSING ? NULL : &fit->delays->pairs.items[index];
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

/* The range of offsets that the bounds allow for a given drift. `growth` is the derivative of its
 * width with respect to the drift. */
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

/* The band's width is a concave function of the drift, so bisection finds the widest band. */
static double best_drift(const struct fit *fit) {
    struct band band = band_at(fit, 0);
    double sign = band.growth < 0 ? -1 : 1, near = 0, far = DRIFT_MAX;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (near + far) / 2;
        band = band_at(fit, sign * middle);
        double width = band.high - band.low;
        double cost = width < 0 ? 0 : DRIFT_COST * (fit->last - fit->first);
        *(width < 2 * ROOM_NS && sign * band.growth > cost ? &near : &far) = middle;
    }
    return sign * near;
}

/* Fits the line of one clock to the clocks that already have theirs. */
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
        offset = fmin(fmax(wall, band.low + MARGIN_NS), band.high - MARGIN_NS);
    node->line = (struct line){offset, drift};
    node->placed = true;
}

/* Places the clocks breadth first from clock 0. A clock that exchanged messages in both directions
 * with a placed one goes in the first queue, since it is bounded on both sides. */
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
    array_each (pair, &fit->delays->pairs)
        array_each (point, &pair->hull)
            if (corrected(fit->nodes[pair->to].line, point->sent + point->delay) <
                corrected(fit->nodes[pair->from].line, point->sent))
                return true;
    return false;
}

/* Returns how far a clock's true line may be from the fitted one, going only by the messages
 * between the two clocks of a pair. */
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
        for (int i = 0; i < BISECTIONS; i++) {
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

/* A clock's error is the sum along the best chain of pairs from clock 0 (Dijkstra's algorithm). */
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

void clocks_fit(struct clock *clocks, size_t count, const struct clock_delays *delays) {
    struct node *nodes = memory_zeroed(count, sizeof *nodes);
    struct fit fit = {clocks, nodes, count, delays, .first = INFINITY, .last = -INFINITY};
    array_each (pair, &delays->pairs) {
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
