#include "analysis/trace/clocks/delays.h"

#include "common/order.h"

static struct clock_pair *pair_of(struct clock_delays *delays, uint32_t from, uint32_t to) {
    struct clock_pair *pair = delays->pairs.count ? &delays->pairs.items[delays->last] : NULL;
    if (pair && pair->from == from && pair->to == to)
        return pair;
    uint32_t key[] = {from, to};
    bool added;
    delays->last = map_add(&delays->index, key, sizeof key, &added);
    if (!added)
        return &delays->pairs.items[delays->last];
    pair = array_extend(&delays->pairs, 1);
    *pair = (struct clock_pair){.from = from, .to = to};
    for (uint32_t i = 0; i < delays->slices.count; i++)
        array_push(&pair->least, CLOCK_TIME_MAX);
    return pair;
}

/* Whether `b` lies below the line from `a` to `c`. */
static bool is_below(struct clock_point a, struct clock_point b, struct clock_point c) {
    return (__int128)(b.delay - a.delay) * (c.sent - a.sent) <
           (__int128)(c.delay - a.delay) * (b.sent - a.sent);
}

static void add_to_hull(struct clock_pair *pair, struct clock_point point) {
    struct clock_point *hull = pair->hull.items;
    size_t count = pair->hull.count, left = count;
    if (count && hull[count - 1].sent >= point.sent)
        left = order_first_after(count, i, hull[i].sent < point.sent);
    size_t right = left;
    if (right < count && hull[right].sent == point.sent) {
        if (hull[right++].delay <= point.delay)
            return;
    } else if (left && right < count && !is_below(hull[left - 1], point, hull[right])) {
        return;
    }
    while (left > 1 && !is_below(hull[left - 2], hull[left - 1], point))
        left--;
    while (right + 1 < count && !is_below(point, hull[right], hull[right + 1]))
        right++;
    if (left == right)
        hull = array_extend(&pair->hull, 1) - count;
    if (right < count)
        memmove(hull + left + 1, hull + right, (count - right) * sizeof *hull);
    hull[left] = point;
    pair->hull.count = left + 1 + count - right;
}

static void lower(int64_t *least, int64_t value) {
    *least = value < *least ? value : *least;
}

void clock_delays_note(struct clock_delays *delays, uint32_t from, uint32_t to, int64_t sent,
                       int64_t received) {
    struct clock_pair *pair = pair_of(delays, from, to);
    if (!pair->least.count) {
        add_to_hull(pair, (struct clock_point){sent, received - sent});
        return;
    }
    /* An earlier repair may have shifted this time out of the slice before, so a negative delay
     * counts for that slice too. */
    uint32_t slice = clock_slice(&delays->slices, received);
    lower(&pair->least.items[slice], received - sent);
    if (received < sent && slice)
        lower(&pair->least.items[slice - 1], received - sent);
}

void clock_delays_add(struct clock_delays *sum, const struct clock_delays *delays) {
    array_each (pair, &delays->pairs) {
        struct clock_pair *both = pair_of(sum, pair->from, pair->to);
        array_each (point, &pair->hull)
            add_to_hull(both, *point);
        for (size_t slice = 0; slice < pair->least.count && slice < both->least.count; slice++)
            lower(&both->least.items[slice], pair->least.items[slice]);
    }
}

void clock_delays_pack(struct buffer *buffer, struct clock_delays *delays) {
    buffer_map(buffer, &delays->index);
    buffer_array(buffer, &delays->pairs);
    array_each (pair, &delays->pairs) {
        buffer_array(buffer, &pair->hull);
        buffer_array(buffer, &pair->least);
    }
}
