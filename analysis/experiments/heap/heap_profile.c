#include "analysis/experiments/heap/heap_profile.h"

#include "analysis/model/sites.h"
#include "common/order.h"

void heap_profile_start(struct heap_profile *heap, bool by_thread, metric_list *metrics) {
    metric_start(&heap->allocated, METRIC_ALLOCATED, by_thread, metrics);
    metric_start(&heap->allocations, METRIC_ALLOCATIONS, by_thread, metrics);
    metric_start(&heap->peak, METRIC_PEAK, by_thread, metrics);
    metric_start(&heap->leaked, METRIC_LEAKED, by_thread, metrics);
}

/* A damaged or growing file may show a release without its allocation. */
static struct heap_amount not_below_zero(struct heap_amount amount) {
    return (int64_t)amount.blocks > 0 && (int64_t)amount.bytes >= 0 ? amount
                                                                    : (struct heap_amount){0};
}

static void counts_add(struct heap_counts *sum, const struct heap_counts *counts) {
    heap_amount_add(&sum->allocated, counts->allocated);
    heap_amount_add(&sum->freed, counts->freed);
    heap_amount_add(&sum->peak, counts->peak);
    heap_amount_add(&sum->leaked, counts->leaked);
}

static struct weight bytes_of(struct heap_amount amount) {
    return weight_of(amount.blocks, (double)amount.bytes);
}

static void add_stack(struct heap_profile *heap, const struct heap_tally_stack *stack,
                      struct file_data *data, struct stacks *stacks) {
    struct heap_counts counts = stack->counts;
    counts.peak = not_below_zero(counts.peak);
    counts.leaked = not_below_zero(counts.leaked);
    if (!counts.allocated.blocks && !counts.freed.blocks && !counts.peak.blocks)
        return;
    uint64_t thread = stack->thread, blocks = counts.allocated.blocks;
    uint32_t stream = heap_tally_stream(&data->heap, thread);
    uint32_t node = sites_trim(stacks, stacks_import_id(stacks, data, stream, stack->stack));
    metric_add(&heap->allocated, node, thread, bytes_of(counts.allocated));
    metric_add(&heap->allocations, node, thread, weight_of(blocks, (double)blocks));
    metric_add(&heap->peak, node, thread, bytes_of(counts.peak));
    metric_add(&heap->leaked, node, thread, bytes_of(counts.leaked));
    heap->allocated.incomplete += stack->incomplete;

    const struct place *place = stacks->nodes.items[node].place;
    bool added;
    size_t index = sites_add(&heap->site_index, place, 0, &added);
    if (added)
        array_push(&heap->sites, {.place = place});
    counts_add(&heap->sites.items[index].counts, &counts);
    counts_add(&heap->total, &counts);
}

static void add_phases(struct heap_profile *heap, const struct file_data *data,
                       struct names *names) {
    const struct timeline *timeline = &data->timeline;
    array_each (interval, &data->heap.intervals) {
        struct point point = timeline->points.items[timeline_interval(timeline, interval->number)];
        point.label = names_intern(names, point.label);
        uint64_t key[] = {(uintptr_t)point.label, point.label ? 0 : point.number};
        struct heap_phase *phase = TALLY_ENTRY(&heap->phase_index, &heap->phases, key);
        if (!phase->intervals || point.number < phase->first.number)
            phase->first = point;
        phase->intervals++;
        heap_amount_add(&phase->allocated, interval->allocated);
        heap_amount_add(&phase->freed, interval->freed);
        if (interval->peak_bytes > phase->peak_bytes)
            phase->peak_bytes = interval->peak_bytes;
    }
}

void heap_profile_add(struct heap_profile *heap, const struct process *process,
                      struct file_data *data, struct stacks *stacks, struct names *names) {
    struct heap_counts before = heap->total;
    array_each (stack, &data->heap.stacks)
        add_stack(heap, stack, data, stacks);
    add_phases(heap, data, names);
    heap->processes++;
    heap->unended +=
        process->ending != ENDING_EXIT && heap->total.leaked.blocks != before.leaked.blocks;
    uint64_t peak = heap->total.peak.bytes - before.peak.bytes;
    if (!heap->largest || peak > heap->largest_peak_bytes) {
        heap->largest = process;
        heap->largest_peak_bytes = peak;
    }
}

static int compare_sites(const void *left, const void *right) {
    const struct heap_site *a = left, *b = right;
    return ORDER(b->counts.allocated.bytes, a->counts.allocated.bytes)
               ?: place_compare(a->place, b->place);
}

static int compare_phases(const void *left, const void *right) {
    const struct heap_phase *a = left, *b = right;
    return ORDER(a->first.number, b->first.number) ?: names_compare(a->first.label, b->first.label);
}

void heap_profile_finish(struct heap_profile *heap, const struct stacks *stacks) {
    uint32_t *allocated = sites_heaviest(&heap->site_index, stacks, &heap->allocated);
    uint32_t *peak = sites_heaviest(&heap->site_index, stacks, &heap->peak);
    uint32_t *leaked = sites_heaviest(&heap->site_index, stacks, &heap->leaked);
    for (size_t i = 0; i < heap->sites.count; i++) {
        heap->sites.items[i].allocated_stack = allocated[i];
        heap->sites.items[i].peak_stack = peak[i];
        heap->sites.items[i].leaked_stack = leaked[i];
    }
    free(allocated);
    free(peak);
    free(leaked);
    array_sort(&heap->sites, compare_sites);
    array_sort(&heap->phases, compare_phases);
}

void heap_profile_free(struct heap_profile *heap) {
    array_free(&heap->sites);
    array_free(&heap->phases);
    map_free(&heap->site_index);
    map_free(&heap->phase_index);
}
