/* SpeedShop's marching orders, such as "ut,10000,2:cu": its terse way to ask for a sampler. */
#ifndef SETTINGS_ORDERS_H
#define SETTINGS_ORDERS_H

#include "settings/phrase.h"

#define ORDERS_FORMS                                                                               \
    "ut:cu, ut,USEC,N:cu, pc,N,USEC,N:cu, hwc,COUNTER,OVERFLOW:cu or hwct,COUNTER,OVERFLOW,N:cu"

struct orders {
    const char *experiment; /* the name of the one they ask for, which may not be offered */
    uint64_t interval_us;   /* 0 if they give none */
    uint64_t overflow;
    char counter[64];
};

/* False unless the text has one of ORDERS_FORMS. Async-signal-safe. */
bool orders_parse(const char *text, struct orders *orders);

/* Writes the orders that differ from `model` only in their interval. */
void orders_write(struct phrase *out, const char *model, uint64_t interval_us);

#endif
