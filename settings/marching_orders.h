/* Parses and writes marching orders, such as "ut,10000,2:cu". They are SpeedShop's short notation
 * for a sampling experiment and its interval. */
#ifndef SETTINGS_MARCHING_ORDERS_H
#define SETTINGS_MARCHING_ORDERS_H

#include "settings/strbuf.h"

#define MARCHING_ORDERS_FORMS                                                                      \
    "ut:cu, ut,USEC,N:cu, pc,N,USEC,N:cu, hwc,COUNTER,OVERFLOW:cu or hwct,COUNTER,OVERFLOW,N:cu"

enum { MARCHING_ORDERS_COUNTER_SIZE = 192 };

struct marching_orders {
    const char *experiment; /* the name of the experiment that they ask for */
    uint64_t interval_us;   /* 0 if they give none */
    uint64_t overflow;
    char counter[MARCHING_ORDERS_COUNTER_SIZE];
};

/* Returns false unless the text has one of MARCHING_ORDERS_FORMS. Async-signal-safe. */
bool marching_orders_parse(const char *text, struct marching_orders *orders);

/* Copies typed orders without the spaces around their parts, and in the usual letter case. Returns
 * false if they do not fit, or cannot be orders. */
bool marching_orders_tidy(const char *text, char *tidy, size_t size);

/* If the name is that of a PAPI preset, puts it in capitals, up to a comma. */
void marching_orders_tidy_counter(char *name);

/* Whether both start with the same word, such as "ut". */
bool marching_orders_are_alike(const char *one, const char *other);

/* Writes marching orders of the same form as an experiment's `defaults`, but with the values in
 * `orders`. */
void marching_orders_write(struct strbuf *out, const char *defaults,
                           const struct marching_orders *orders);

#endif
