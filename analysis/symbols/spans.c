#include "analysis/symbols/spans.h"

#include "common/order.h"

static int compare_spans(const void *left, const void *right) {
    const struct span *a = left, *b = right;
    return ORDER(a->start, b->start) ?: ORDER(b->item, a->item);
}

void spans_sort(span_array *spans) {
    array_sort(spans, compare_spans);
    uint64_t reach = 0;
    array_each (span, spans)
        span->reach = reach = span->end > reach ? span->end : reach;
}

const struct span *spans_find(const span_array *spans, uint64_t address) {
    size_t after = order_first_after(spans->count, i, spans->items[i].start <= address);
    for (; after && spans->items[after - 1].reach > address; after--)
        if (spans->items[after - 1].end > address)
            return &spans->items[after - 1];
    return NULL;
}
