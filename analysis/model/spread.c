#include "analysis/model/spread.h"

static void weigh(struct spread *spread, size_t member, double value) {
    if (!member || value < spread->min) {
        spread->min = value;
        spread->min_member = member;
    }
    if (!member || value > spread->max) {
        spread->max = value;
        spread->max_member = member;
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
