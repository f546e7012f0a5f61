#include "analysis/model/spread.h"

static void weigh(struct spread *spread, size_t member, double value) {
    if (!member || value < spread->min) {
        spread->min = value;
        spread->min_member = (uint32_t)member;
    }
    if (!member || value > spread->max) {
        spread->max = value;
        spread->max_member = (uint32_t)member;
    }
}

static void advance(struct spread *spread, size_t member) {
    if (member <= spread->member)
        return;
    weigh(spread, spread->member, spread->pending);
    if (member > spread->member + 1)
        weigh(spread, spread->member + 1, 0);
    spread->member = member;
    spread->pending = 0;
}

void spread_add(struct spread *spread, size_t member, double value) {
    advance(spread, member);
    spread->pending += value;
    spread->sum += value;
}

void spread_finish(struct spread *spread, size_t members) {
    advance(spread, members);
    spread->mean = members ? spread->sum / (double)members : 0;
}

void spread_finish_over(struct spread *spread, const process_array *members) {
    spread_finish(spread, members->count);
    spread->least = members->count ? members->items[spread->min_member] : NULL;
    spread->most = members->count ? members->items[spread->max_member] : NULL;
}
