/* Finds the address range that holds an address. The ranges may overlap, and are sorted once. */
#ifndef ANALYSIS_SYMBOLS_SPANS_H
#define ANALYSIS_SYMBOLS_SPANS_H

#include "common/array.h"

#include <stdint.h>

struct span {
    uint64_t start, end;
    size_t item;    /* the caller's index of what lies there */
    uint64_t reach; /* the highest end up to this span; spans_sort() sets it */
};

typedef ARRAY(struct span) span_array;

/* Spans that start together stay in their order. */
void spans_sort(span_array *spans);

/* Returns NULL if no span holds the address. Among several it picks the one that starts last, and
 * then the first. */
const struct span *spans_find(const span_array *spans, uint64_t address);

#endif
