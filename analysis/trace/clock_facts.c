/* Gathers what messages prove about pairs of clocks, and repairs what a fit leaves. */
#include "analysis/trace/clock.h"
#include "common/order.h"

/* A repair beyond this is a mismatched message, not a clock that wandered. */
#define REPAIR_MAX_NS INT64_C(10000000000)

static struct clock_pair *pair_of(struct clock_facts *facts, uint32_t from, uint32_t to) {
    struct clock_pair *pair = facts->pairs.count ? &facts->pairs.items[facts->last] : NULL;
    if (pair && pair->from == from && pair->to == to)
        return pair;
    uint32_t key[] = {from, to};
    bool added;
    facts->last = map_add(&facts->index, key, sizeof key, &added);
    if (!added)
        return &facts->pairs.items[facts->last];
    pair = array_extend(&facts->pairs, 1);
    *pair = (struct clock_pair){.from = from, .to = to};
    for (uint32_t i = 0; i < facts->slices.count; i++)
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

void clock_note(struct clock_facts *facts, uint32_t from, uint32_t to, int64_t sent,
                int64_t received) {
    struct clock_pair *pair = pair_of(facts, from, to);
    if (!pair->least.count) {
        add_to_hull(pair, (struct clock_point){sent, received - sent});
        return;
    }
    /* The time has been moved already, so near an edge it may belong to the slice before. */
    uint32_t slice = clock_slice(&facts->slices, received);
    lower(&pair->least.items[slice], received - sent);
    if (received < sent && slice)
        lower(&pair->least.items[slice - 1], received - sent);
}

void clock_facts_add(struct clock_facts *sum, const struct clock_facts *facts) {
    array_each (pair, &facts->pairs) {
        struct clock_pair *both = pair_of(sum, pair->from, pair->to);
        array_each (point, &pair->hull)
            add_to_hull(both, *point);
        for (size_t slice = 0; slice < pair->least.count && slice < both->least.count; slice++)
            lower(&both->least.items[slice], pair->least.items[slice]);
    }
}

void clock_facts_pack(struct buffer *buffer, struct clock_facts *facts) {
    buffer_map(buffer, &facts->index);
    buffer_array(buffer, &facts->pairs);
    array_each (pair, &facts->pairs) {
        buffer_array(buffer, &pair->hull);
        buffer_array(buffer, &pair->least);
    }
}

/* The least shifts that leave no delay negative (Bellman and Ford). False if there are none. */
static bool solve_slice(const struct clock_facts *facts, uint32_t slice, int64_t *shifts,
                        size_t count) {
    memset(shifts, 0, count * sizeof *shifts);
    for (size_t round = 0; round <= count; round++) {
        bool moved = false;
        array_each (pair, &facts->pairs) {
            int64_t needed = shifts[pair->from] - pair->least.items[slice];
            if (needed > REPAIR_MAX_NS)
                return false;
            if (needed > shifts[pair->to]) {
                shifts[pair->to] = needed;
                moved = true;
            }
        }
        if (!moved)
            return true;
    }
    return false;
}

bool clock_repair(struct clock *clocks, size_t count, const struct clock_facts *facts) {
    const struct clock_slices *slices = &facts->slices;
    int64_t *shifts = memory_zeroed(count, sizeof *shifts);
    bool repaired = false;
    for (uint32_t slice = 0; slice < slices->count; slice++) {
        if (!solve_slice(facts, slice, shifts, count))
            continue;
        for (size_t i = 0; i < count; i++) {
            if (!shifts[i])
                continue;
            if (!clocks[i].repairs.count)
                array_extend(&clocks[i].repairs, slices->count);
            clocks[i].slices = *slices;
            clocks[i].repairs.items[slice].shift += shifts[i];
            repaired = true;
        }
    }
    for (size_t i = 0; i < count; i++) {
        int64_t floor = -CLOCK_TIME_MAX, end = slices->start;
        array_each (repair, &clocks[i].repairs) {
            repair->floor = floor;
            end += slices->length;
            floor = end + repair->shift > floor ? end + repair->shift : floor;
        }
    }
    free(shifts);
    return repaired;
}
