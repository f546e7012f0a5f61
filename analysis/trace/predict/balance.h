/* Evens out the members' work in each epoch, on the leader. A member's surplus is taken from the
 * portions in which it has more than the others, and a lack is made up in those in which it has
 * less. Only the epochs that are still under way take memory. */
#ifndef ANALYSIS_TRACE_PREDICT_BALANCE_H
#define ANALYSIS_TRACE_PREDICT_BALANCE_H

#include "analysis/trace/predict/plan.h"

struct balance {
    size_t lanes, member_count;
    struct buffer waiting; /* the portions that are not yet balanced, as they came */
    struct balance_member {
        uint32_t epochs;     /* how many it has sent, or PLAN_NO_EPOCH after its last */
        uint32_t portions;   /* how many it has sent */
        uint32_t current;    /* the number of the first portion of its latest epoch */
        uint32_t needed;     /* in this round: the lowest number that a step still needs */
        uint32_t dropped;    /* how many portions come before `work` */
        ARRAY(int64_t) work; /* balanced, by portion and then by lane */
    } * members;
};

void balance_open(struct balance *balance, size_t lanes, size_t members);

/* `records` holds items of struct portion. */
void balance_add(struct balance *balance, const struct buffer *records);

/* Balances the epochs that every member has sent. With `all`, it also balances the others, among
 * the members that have. */
void balance_update(struct balance *balance, bool all);

/* Returns a portion's balanced work in each lane, or NULL if that is not yet known. */
static inline const int64_t *balance_work(const struct balance *balance, uint32_t member,
                                          uint32_t portion) {
    const struct balance_member *own = &balance->members[member];
    size_t at = (size_t)(portion - 1 - own->dropped) * balance->lanes;
    return at < own->work.count ? &own->work.items[at] : NULL;
}

/* balance_forget() drops the past epochs' portions, except for those passed to balance_keep() since
 * its last call. */
void balance_keep(struct balance *balance, uint32_t member, uint32_t portion);
void balance_forget(struct balance *balance);
void balance_free(struct balance *balance);

#endif
