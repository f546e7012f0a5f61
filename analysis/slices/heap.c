/* The heap by slice: heap_tally.c's sums, for every slice in one reading. */
#include "analysis/model/sites.h"
#include "analysis/slices/reading.h"
#include "common/order.h"

/* The values of a reading's `heap`, by slice, and of its `live`, by peak: the change since the peak
 * before, and the part of it that came after this one. */
enum { BYTES, BLOCKS, FREED_BYTES, LEAKED_BYTES, LEAKED_BLOCKS };
enum { NET_BYTES, NET_BLOCKS, LATER_BYTES, LATER_BLOCKS };

static const struct sheet_shape sums;

static int compare_peaks(const void *left, const void *right) {
    const struct slice_peak *a = left, *b = right;
    return ORDER(a->interval, b->interval);
}

void slice_heap_start(struct slice_reading *reading, const struct file_data *data) {
    reading->heap.shape = reading->live.shape = &sums;
    struct map index = {0};
    array_each (interval, &data->heap.intervals) {
        uint32_t slice =
            reading->slice_of.items[timeline_interval(&data->timeline, interval->number)];
        struct slice_peak peak = {slice, interval->number,
                                  (int64_t)interval->bytes_since < 0 ? interval->mark : 0,
                                  interval->peak_bytes};
        bool added;
        size_t at = map_add(&index, &slice, sizeof slice, &added);
        if (added)
            array_push(&reading->peaks, peak);
        else if (peak.bytes > reading->peaks.items[at].bytes)
            reading->peaks.items[at] = peak;
    }
    map_free(&index);
    array_sort(&reading->peaks, compare_peaks);
}

static void add_if_selected(struct slice_reading *reading, const struct file_data *data,
                            uint64_t number, struct sheet_key key, struct sheet_values values) {
    size_t interval = timeline_interval(&data->timeline, number);
    if (selection_holds(&data->selection, &data->timeline, interval))
        sheet_add(&reading->heap, reading->slice_of.items[interval], key, values);
}

void slice_heap_watch(struct slice_reading *reading, const struct file_data *data,
                      const struct format_counts *row) {
    uint64_t origin = row->key[1] >> FORMAT_END_BITS, age = origin >> FORMAT_HEAP_THREAD_BITS;
    struct sheet_key key = SHEET_KEY((uint32_t)origin, row->key[0]);
    const uint64_t *values = row->values;
    double bytes = (double)values[FORMAT_HEAP_BYTES],
           freed = (double)values[FORMAT_HEAP_FREED_BYTES];
    double blocks = (double)values[FORMAT_HEAP_ALLOCATIONS];
    double kept = blocks - (double)values[FORMAT_HEAP_FREES];
    add_if_selected(reading, data, row->interval, key, SHEET_VALUES(bytes, blocks, freed));
    if (age <= row->interval)
        add_if_selected(reading, data, row->interval - age, key,
                        SHEET_VALUES(0, 0, 0, bytes - freed, kept));

    const struct slice_peak *peaks = reading->peaks.items;
    size_t next = order_first_after(reading->peaks.count, i, peaks[i].interval < row->interval);
    if (!reading->slices->peaks_by_moment || next == reading->peaks.count)
        return;
    bool later = peaks[next].interval == row->interval && peaks[next].mark &&
                 values[FORMAT_HEAP_MARK] >= peaks[next].mark;
    sheet_add(&reading->live, (uint32_t)next, key,
              SHEET_VALUES(bytes - freed, kept,
                           later ? (double)(int64_t)values[FORMAT_HEAP_BYTES_SINCE] : 0,
                           later ? (double)(int64_t)values[FORMAT_HEAP_BLOCKS_SINCE] : 0));
}

/* A damaged or growing file may show a release without its allocation. */
static struct weight not_below_zero(double blocks, double bytes) {
    return blocks > 0 && blocks < 0x1p63 && bytes >= 0 ? weight_of((uint64_t)blocks, bytes)
                                                       : weight_of(0, 0);
}

static uint32_t node_of(struct slice_merging *merging, struct file_data *data,
                        const struct sheet_key *key) {
    struct stacks *stacks = &merging->profile->stacks;
    uint32_t stream = heap_tally_stream(&data->heap, key->words[0]);
    return sites_trim(stacks, stacks_import_id(stacks, data, stream, key->words[1]));
}

static void merge_sums(struct slice_merging *merging, struct slice_reading *reading) {
    array_each (cell, &reading->heap.cells) {
        const double *of = cell->values.of;
        uint32_t node = node_of(merging, reading->data, sheet_key_of(&reading->heap, cell->row));
        struct weight allocated = not_below_zero(of[BLOCKS], of[BYTES]);
        struct weight leaked = not_below_zero(of[LEAKED_BLOCKS], of[LEAKED_BYTES]);
        slice_metrics_add(merging, METRIC_ALLOCATED, cell->slice, node, allocated);
        slice_metrics_add(merging, METRIC_ALLOCATIONS, cell->slice, node,
                          weight_of(allocated.count, of[BLOCKS]));
        slice_metrics_add(merging, METRIC_LEAKED, cell->slice, node, leaked);
        const struct place *place = merging->profile->stacks.nodes.items[node].place;
        sheet_add(&merging->slices->sheets[SLICES_HEAP_SITES], cell->slice,
                  SHEET_KEY((uintptr_t)slices_site(merging->slices, place)),
                  SHEET_VALUES(of[BYTES], of[BLOCKS], of[FREED_BYTES], leaked.value));
    }
}

static void merge_moments(struct slice_merging *merging, struct slice_reading *reading) {
    struct sheet *changes = &reading->live;
    size_t stacks = map_count(&changes->rows), next = 0;
    struct sheet_values *live = memory_zeroed(stacks, sizeof *live);
    sheet_finish(changes);
    for (uint32_t peak = 0; peak < reading->peaks.count; peak++) {
        for (; next < changes->cells.count && changes->cells.items[next].slice == peak; next++)
            for (size_t i = 0; i < SHEET_VALUES; i++)
                live[changes->cells.items[next].row].of[i] +=
                    changes->cells.items[next].values.of[i];
        for (size_t stack = 0; stack < stacks; stack++) {
            double *of = live[stack].of;
            struct weight weight =
                not_below_zero(of[NET_BLOCKS] - of[LATER_BLOCKS], of[NET_BYTES] - of[LATER_BYTES]);
            of[LATER_BLOCKS] = of[LATER_BYTES] = 0;
            if (weight.count)
                slice_metrics_add(merging, METRIC_PEAK, merging->moments + peak,
                                  node_of(merging, reading->data, sheet_key_of(changes, stack)),
                                  weight);
        }
    }
    free(live);
}

void slice_heap_merge(struct slice_merging *merging, struct slice_reading *reading) {
    bool by_moment = merging->slices->peaks_by_moment;
    merge_sums(merging, reading);
    if (by_moment)
        merge_moments(merging, reading);
    array_each (peak, &reading->peaks)
        sheet_add(&merging->slices->sheets[SLICES_HEAP_PEAKS], peak->slice,
                  SHEET_KEY((uintptr_t)reading->process, by_moment ? merging->moments++ : 0),
                  SHEET_VALUES((double)peak->bytes));
}
