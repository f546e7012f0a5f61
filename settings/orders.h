/* SpeedShop's marching orders, such as "ut,10000,2:cu": its terse way to ask for a sampler. */
#ifndef SETTINGS_ORDERS_H
#define SETTINGS_ORDERS_H

#include "settings/phrase.h"

#define ORDERS_FORMS                                                                               \
    "ut:cu, ut,USEC,N:cu, pc,N,USEC,N:cu, hwc,COUNTER,OVERFLOW:cu or hwct,COUNTER,OVERFLOW,N:cu"

enum { ORDERS_COUNTER_SIZE = 192 };

struct orders {
    const char *experiment; /* the name of the one they ask for */
    uint64_t interval_us;   /* 0 if they give none */
    uint64_t overflow;
    char counter[ORDERS_COUNTER_SIZE];
};

/* False unless the text has one of ORDERS_FORMS. Async-signal-safe. */
bool orders_parse(const char *text, struct orders *orders);

/* Whether both start with the same word. */
bool orders_are_alike(const char *one, const char *other);

/* Writes an experiment's default orders, `model`, with other values. */
void orders_write(struct phrase *out, const char *model, const struct orders *orders);

#endif
