#include "analysis/symbols/spans.h"

#include "common/order.h"

#include <stdbool.h>

/* A radix sort, a byte at a time, since a large library has a hundred thousand symbols. It keeps
 * the order of spans that start together. */
static void sort_by_start(span_array *spans) {
    uint64_t differing = 0;
    bool in_order = true;
    for (size_t i = 1; i < spans->count; i++) {
        differing |= spans->items[i].start ^ spans->items[0].start;
        in_order &= spans->items[i - 1].start <= spans->items[i].start;
    }
    if (in_order)
        return;
    span_array other = {0};
    array_extend(&other, spans->count);
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if (!(uint8_t)(differing >> shift))
            continue;
        size_t places[UINT8_MAX + 2] = {0};
        array_each (span, spans)
            places[(uint8_t)(span->start >> shift) + 1]++;
        for (size_t i = 0; i < UINT8_MAX; i++)
            places[i + 1] += places[i];
        array_each (span, spans)
            other.items[places[(uint8_t)(span->start >> shift)]++] = *span;
        span_array sorted = other;
        other = *spans;
        *spans = sorted;
    }
    array_free(&other);
}

void spans_sort(span_array *spans) {
    sort_by_start(spans);
    uint64_t reach = 0;
    array_each (span, spans)
        span->reach = reach = span->end > reach ? span->end : reach;
}

const struct span *spans_find(const span_array *spans, uint64_t address) {
    const struct span *found = NULL;
    size_t after = order_first_after(spans->count, i, spans->items[i].start <= address);
    for (; after && spans->items[after - 1].reach > address; after--) {
        const struct span *span = &spans->items[after - 1];
        if (found && span->start != found->start)
            break;
        if (span->end > address)
            found = span;
    }
    return found;
}
