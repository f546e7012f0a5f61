/* Address ranges that are sorted once and then searched. */
#ifndef ANALYSIS_SYMBOLS_SPANS_H
#define ANALYSIS_SYMBOLS_SPANS_H

#include "common/array.h"

#include <stdint.h>

struct span {
    uint64_t start, end;
    size_t item;    /* the owner's index of what lies there */
    uint64_t reach; /* the highest end so far, set by spans_sort() */
};

typedef ARRAY(struct span) span_array;

void spans_sort(span_array *spans);

/* Of the spans that hold the address, the one that starts last, then has the lowest item; or NULL.
 */
const struct span *spans_find(const span_array *spans, uint64_t address);

#endif
