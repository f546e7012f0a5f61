#include "analysis/experiments/heap/heap_tally.h"

#include "analysis/model/file_data.h"
#include "common/order.h"

static struct heap_amount amount_at(const struct format_counts *row, unsigned blocks) {
    return (struct heap_amount){row->values[blocks], row->values[blocks + 1]};
}

static struct heap_amount negated(struct heap_amount amount) {
    return (struct heap_amount){-amount.blocks, -amount.bytes};
}

void heap_tally_survey(struct heap_tally *heap, const struct format_counts *row) {
    uint64_t thread = row->thread, number = row->interval, mark = row->values[FORMAT_HEAP_MARK];
    *TALLY_ENTRY(&heap->thread_index, &heap->streams, thread) = row->stream;
    struct heap_tally_interval *interval =
        TALLY_ENTRY(&heap->interval_index, &heap->intervals, number);
    interval->number = number;
    heap_amount_add(&interval->allocated, amount_at(row, FORMAT_HEAP_ALLOCATIONS));
    heap_amount_add(&interval->freed, amount_at(row, FORMAT_HEAP_FREES));
    if (mark > interval->mark) {
        interval->mark = mark;
        interval->bytes_since = 0;
    }
    if (mark && mark == interval->mark)
        interval->bytes_since += row->values[FORMAT_HEAP_BYTES_SINCE];
}

static int compare_numbers(const void *left, const void *right) {
    const struct heap_tally_interval *a = left, *b = right;
    return ORDER(a->number, b->number);
}

static bool is_selected(const struct selection *selection, const struct timeline *timeline,
                        uint64_t number) {
    return selection_holds(selection, timeline, timeline_interval(timeline, number));
}

/* An interval without rows stays at the level that the one before it left. */
static void add_quiet_intervals(struct heap_tally *heap, const struct timeline *timeline,
                                const struct selection *selection) {
    for (size_t i = selection->first; i < selection->last && i < timeline->points.count; i++) {
        uint64_t number = timeline->points.items[i].number;
        if (selection_holds(selection, timeline, i))
            TALLY_ENTRY(&heap->interval_index, &heap->intervals, number)->number = number;
    }
}

void heap_tally_find_peak(struct heap_tally *heap, const struct timeline *timeline,
                          const struct selection *selection) {
    if (heap->intervals.count)
        add_quiet_intervals(heap, timeline, selection);
    map_free(&heap->interval_index);
    array_sort(&heap->intervals, compare_numbers);
    uint64_t live = 0;
    int64_t highest = -1;
    array_each (interval, &heap->intervals) {
        live += interval->allocated.bytes - interval->freed.bytes;
        bool at_mark = (int64_t)interval->bytes_since < 0;
        int64_t peak = (int64_t)(live - (at_mark ? interval->bytes_since : 0));
        interval->peak_bytes = peak > 0 ? (uint64_t)peak : 0;
        if (peak <= highest || !is_selected(selection, timeline, interval->number))
            continue;
        highest = peak;
        heap->peak_interval = interval->number;
        heap->peak_mark = at_mark ? interval->mark : 0;
    }
    array_keep(&heap->intervals, interval, is_selected(selection, timeline, interval->number));
}

void heap_tally_add(struct heap_tally *heap, const struct format_counts *row,
                    const struct timeline *timeline, const struct selection *selection) {
    uint64_t origin = row->key[1] >> FORMAT_END_BITS, age = origin >> FORMAT_HEAP_THREAD_BITS;
    uint64_t key[] = {(uint32_t)origin, row->key[0]};
    struct heap_tally_stack *stack = TALLY_ENTRY(&heap->stack_index, &heap->stacks, key);
    stack->thread = key[0];
    stack->stack = key[1];

    struct heap_counts *counts = &stack->counts;
    struct heap_amount allocated = amount_at(row, FORMAT_HEAP_ALLOCATIONS);
    struct heap_amount freed = amount_at(row, FORMAT_HEAP_FREES), net = allocated;
    heap_amount_add(&net, negated(freed));
    if (is_selected(selection, timeline, row->interval)) {
        heap_amount_add(&counts->allocated, allocated);
        heap_amount_add(&counts->freed, freed);
        if (format_key_end(row->key[1]) != FORMAT_STACK_WHOLE)
            stack->incomplete += allocated.blocks;
    }
    if (age <= row->interval && is_selected(selection, timeline, row->interval - age))
        heap_amount_add(&counts->leaked, net);
    if (row->interval <= heap->peak_interval)
        heap_amount_add(&counts->peak, net);
    if (row->interval == heap->peak_interval && heap->peak_mark &&
        row->values[FORMAT_HEAP_MARK] >= heap->peak_mark)
        heap_amount_add(&counts->peak, negated(amount_at(row, FORMAT_HEAP_BLOCKS_SINCE)));
}

uint32_t heap_tally_stream(const struct heap_tally *heap, uint64_t thread) {
    size_t index = map_find(&heap->thread_index, &thread, sizeof thread);
    return index == MAP_MISSING ? 0 : heap->streams.items[index];
}

void heap_tally_free(struct heap_tally *heap) {
    map_free(&heap->interval_index);
    map_free(&heap->thread_index);
    map_free(&heap->stack_index);
    array_free(&heap->intervals);
    array_free(&heap->streams);
    array_free(&heap->stacks);
}
