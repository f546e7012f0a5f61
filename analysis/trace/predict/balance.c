#include "analysis/trace/predict/balance.h"

#include <math.h>

/* Stands for all the portions of an epoch. */
#define ALL_NAMES (WORLD_NONE - 1)

/* The work of all members, by epoch and name. */
struct sums {
    size_t lanes;
    struct map keys;
    ARRAY(int64_t) values; /* for each key, the work in each lane and then the number of members */
    ARRAY(size_t)
    places; /* in `values`: for each portion, that of its name and that of its epoch */
};

void balance_open(struct balance *balance, size_t lanes, size_t members) {
    *balance = (struct balance){lanes, members,
                                .members = memory_zeroed(members, sizeof *balance->members)};
}

static size_t portion_size(const struct balance *balance) {
    return sizeof(struct portion) + balance->lanes * sizeof(int64_t);
}

static const struct portion *portion_at(const struct balance *balance, const struct buffer *records,
                                        size_t index) {
    return (const struct portion *)(records->bytes + index * portion_size(balance));
}

void balance_add(struct balance *balance, const struct buffer *records) {
    for (size_t i = 0, size = portion_size(balance); i < records->size / size; i++) {
        const struct portion *portion = portion_at(balance, records, i);
        struct balance_member *member = &balance->members[portion->member];
        if (portion->epoch >= member->epochs)
            member->current = member->portions + 1;
        member->epochs = portion->epoch + (portion->epoch != PLAN_NO_EPOCH);
        if (portion->epoch == PLAN_NO_EPOCH)
            continue;
        member->portions++;
        memcpy(buffer_extend(&balance->waiting, size), portion, size);
    }
}

static void add_to_sum(struct sums *sums, const struct portion *portion, uint32_t name,
                       bool counts) {
    uint32_t key[] = {portion->epoch, name};
    size_t place = map_add(&sums->keys, key, sizeof key, NULL) * (sums->lanes + 1);
    if (place == sums->values.count)
        array_extend(&sums->values, sums->lanes + 1);
    for (size_t i = 0; i < sums->lanes; i++)
        time_add(&sums->values.items[place + i], portion->lanes[i]);
    sums->values.items[place + sums->lanes] += counts;
    *array_append(&sums->places) = place;
}

static double mean_at(const struct sums *sums, size_t place, size_t lane) {
    const int64_t *values = &sums->values.items[sums->places.items[place]];
    return (double)values[lane] / (double)values[sums->lanes];
}

/* Balances one lane of a member's epoch, which is `count` of the `ready` portions from `first` on.
 * Whatever the portions that stand out cannot account for is spread over all of them. */
static void even_out(const struct balance *balance, const struct buffer *ready,
                     const struct sums *sums, size_t first, size_t count, size_t lane,
                     int64_t *balanced) {
    double own = 0, above = 0, below = 0, mean = mean_at(sums, 2 * first + 1, lane);
    for (size_t i = first; i < first + count; i++) {
        double work = (double)portion_at(balance, ready, i)->lanes[lane];
        double surplus = work - mean_at(sums, 2 * i, lane);
        own += work;
        *(surplus > 0 ? &above : &below) += surplus;
    }
    double standing_out = own > mean ? above : below;
    double moved = own > mean ? fmin(own - mean, above) : fmax(own - mean, below);
    for (size_t i = first; i < first + count; i++, balanced += balance->lanes) {
        double work = (double)portion_at(balance, ready, i)->lanes[lane];
        double surplus = work - mean_at(sums, 2 * i, lane);
        if (surplus * standing_out > 0)
            work -= moved * surplus / standing_out;
        *balanced = clock_bounded(
            0.5 + (own - moved > 0 ? work * mean / (own - moved) : mean / (double)count));
    }
}

static bool same_epoch(const struct portion *a, const struct portion *b) {
    return a->member == b->member && a->epoch == b->epoch;
}

/* A member's portions of one epoch are adjacent. */
static void balance_portions(struct balance *balance, const struct buffer *ready) {
    size_t count = ready->size / portion_size(balance);
    struct sums sums = {.lanes = balance->lanes};
    for (size_t i = 0; i < count; i++) {
        const struct portion *portion = portion_at(balance, ready, i);
        add_to_sum(&sums, portion, portion->name, true);
        add_to_sum(&sums, portion, ALL_NAMES,
                   !i || !same_epoch(portion, portion_at(balance, ready, i - 1)));
    }
    for (size_t from = 0, to = 0; from < count; from = to) {
        const struct portion *first = portion_at(balance, ready, from);
        while (to < count && same_epoch(first, portion_at(balance, ready, to)))
            to++;
        int64_t *work =
            array_extend(&balance->members[first->member].work, (to - from) * balance->lanes);
        for (size_t lane = 0; lane < balance->lanes; lane++)
            even_out(balance, ready, &sums, from, to - from, lane, work + lane);
    }
    map_free(&sums.keys);
    array_free(&sums.values);
    array_free(&sums.places);
}

void balance_update(struct balance *balance, bool all) {
    uint32_t complete = PLAN_NO_EPOCH;
    for (size_t i = 0; !all && i < balance->member_count; i++)
        complete = balance->members[i].epochs < complete ? balance->members[i].epochs : complete;
    struct buffer ready = {0}, later = {0};
    for (size_t i = 0, size = portion_size(balance); i < balance->waiting.size / size; i++) {
        const struct portion *portion = portion_at(balance, &balance->waiting, i);
        memcpy(buffer_extend(portion->epoch < complete ? &ready : &later, size), portion, size);
    }
    balance_portions(balance, &ready);
    buffer_move(&balance->waiting, &later);
    buffer_free(&ready);
    buffer_free(&later);
}

void balance_keep(struct balance *balance, uint32_t member, uint32_t portion) {
    uint32_t *needed = &balance->members[member].needed;
    *needed = portion && (!*needed || portion < *needed) ? portion : *needed;
}

void balance_forget(struct balance *balance) {
    for (size_t i = 0; i < balance->member_count; i++) {
        struct balance_member *member = &balance->members[i];
        balance_keep(balance, (uint32_t)i, member->current);
        size_t count =
            member->work.count ? (member->needed - 1 - member->dropped) * balance->lanes : 0;
        count = count < member->work.count ? count : member->work.count;
        member->needed = 0;
        if (!count)
            continue;
        member->dropped += (uint32_t)(count / balance->lanes);
        member->work.count -= count;
        memmove(member->work.items, member->work.items + count,
                member->work.count * sizeof(int64_t));
    }
}

void balance_free(struct balance *balance) {
    for (size_t i = 0; i < balance->member_count; i++)
        array_free(&balance->members[i].work);
    free(balance->members);
    buffer_free(&balance->waiting);
}
