/* Decodes one file's heap rows.
 *
 * What was live at a peak depends on every row before it, selected or not. So the first pass sums
 * the rows by interval, which tells when each segment had its peak. The second pass sums, for each
 * stack, its net change from one of these peaks to the next. Adding up those changes then gives
 * what each stack had live at each peak. Without segments there is only one peak. */
#include "analysis/experiments/heap/heap.h"
#include "common/order.h"

enum { ALLOCATION_NS = 60, FREE_NS = 30 }; /* see overhead.h */

// clang-format off
const struct shape heap_shape = SHAPE(heap_row,
    COLUMN(heap_row, moment, COUNT, KEY),
    COLUMN(heap_row, bytes, BYTES, SUM),
    COLUMN(heap_row, allocations, COUNT, SUM),
    COLUMN(heap_row, frees, COUNT, SUM),
    COLUMN(heap_row, freed_bytes, BYTES, SUM),
    COLUMN(heap_row, peak_bytes, BYTES, SUM),
    COLUMN(heap_row, peak_blocks, COUNT, SUM),
    COLUMN(heap_row, leaked_bytes, BYTES, SUM),
    COLUMN(heap_row, leaked_blocks, COUNT, SUM),
    COLUMN(heap_row, in_mpi, FLAG, MIN, .hidden = true),
    COLUMN(heap_row, mpi_leaked_bytes, BYTES, SUM, .hidden = true),
    COLUMN(heap_row, growth, CHANGE, SUM, .hidden = true),
    COLUMN(heap_row, incomplete, COUNT, SUM, .hidden = true),
    COLUMN(heap_row, grown_blocks, COUNT, FIRST, .hidden = true),
    COLUMN(heap_row, allocated_stack, STACK, FIRST, .hidden = true),
    COLUMN(heap_row, peak_stack, STACK, FIRST, .hidden = true),
    COLUMN(heap_row, leaked_stack, STACK, FIRST, .hidden = true),
    COLUMN(heap_row, main_stack, STACK, FIRST, .hidden = true));

const struct shape heap_interval_shape = SHAPE(heap_interval_row,
    COLUMN(heap_interval_row, moment, COUNT, KEY),
    COLUMN(heap_interval_row, peak_bytes, BYTES, MAX),
    PHASE_COLUMNS(heap_interval_row),
    COLUMN(heap_interval_row, intervals, COUNT, SUM),
    COLUMN(heap_interval_row, allocations, COUNT, SUM),
    COLUMN(heap_interval_row, bytes, BYTES, SUM),
    COLUMN(heap_interval_row, frees, COUNT, SUM),
    COLUMN(heap_interval_row, freed_bytes, BYTES, SUM),
    COLUMN(heap_interval_row, growth, CHANGE, SUM));
// clang-format on

static struct heap_interval *interval_numbered(struct heap_state *state, uint64_t number) {
    struct heap_interval *interval =
        INDEXED_ENTRY(&state->interval_index, &state->intervals, number);
    interval->number = number;
    return interval;
}

void heap_scan(struct decoder *decoder, const struct format_counts *row) {
    struct heap_state *state = decoder->state;
    uint64_t mark = row->values[FORMAT_HEAP_MARK];
    *INDEXED_ENTRY(&state->thread_index, &state->streams, row->thread) = row->stream;
    struct heap_interval *interval = interval_numbered(state, row->interval);
    interval->allocations += row->values[FORMAT_HEAP_ALLOCATIONS];
    interval->bytes += row->values[FORMAT_HEAP_BYTES];
    interval->frees += row->values[FORMAT_HEAP_FREES];
    interval->freed_bytes += row->values[FORMAT_HEAP_FREED_BYTES];
    if (mark > interval->mark) {
        interval->mark = mark;
        interval->bytes_since = 0;
    }
    if (mark && mark == interval->mark)
        interval->bytes_since += row->values[FORMAT_HEAP_BYTES_SINCE];
}

static int compare_numbers(const void *left, const void *right) {
    const struct heap_interval *a = left, *b = right;
    return ORDER(a->number, b->number);
}

/* If there is no room for the stacks at each segment's peak, all segments share one peak. */
static uint64_t moment_of(const struct decoder *decoder, uint64_t segment) {
    return decoder->options->segments.small ? segment : 0;
}

static void add_interval(struct decoder *decoder, const struct heap_interval *interval) {
    const struct timeline *timeline = &decoder->data->timeline;
    DECODER_ADD(decoder, HEAP_INTERVALS, heap_interval_row, {.segment = interval->segment},
                moment_of(decoder, interval->segment),
                phase_of(&timeline->points.items[timeline_interval(timeline, interval->number)]), 1,
                interval->allocations, interval->bytes, interval->frees, interval->freed_bytes,
                (int64_t)(interval->bytes - interval->freed_bytes), interval->peak_bytes);
}

void heap_start(struct decoder *decoder) {
    struct heap_state *state = decoder->state;
    const struct file_data *data = decoder->data;
    if (!state->intervals.count)
        return;
    /* An interval without rows counts too: it stays at the level that the one before it left. */
    for (size_t i = data->selection.first; i < data->selection.last; i++)
        interval_numbered(state, data->timeline.points.items[i].number);
    array_sort(&state->intervals, compare_numbers);
    struct map moments = {0};
    uint64_t live = 0;
    array_each (interval, &state->intervals) {
        live += interval->bytes - interval->freed_bytes;
        /* Unless the heap shrank after the marked peak, the interval's end is as high. */
        if ((int64_t)interval->bytes_since >= 0)
            interval->mark = interval->bytes_since = 0;
        int64_t peak = (int64_t)(live - interval->bytes_since);
        interval->peak_bytes = peak > 0 ? (uint64_t)peak : 0;
        if (!decoder_selects(decoder, interval->number, &interval->segment))
            continue;
        add_interval(decoder, interval);
        uint64_t moment = moment_of(decoder, interval->segment);
        size_t known = state->peaks.count;
        struct heap_interval *best = INDEXED_ENTRY(&moments, &state->peaks, moment);
        if (state->peaks.count > known || interval->peak_bytes > best->peak_bytes)
            *best = *interval;
    }
    map_free(&moments);
    array_sort(&state->peaks, compare_numbers);
    for (size_t i = 0; i < state->peaks.count; i++)
        if (state->peaks.items[i].peak_bytes > state->peaks.items[state->highest].peak_bytes)
            state->highest = i;
}

/* Books a change to the peak with that index, and so to all later peaks. */
static void add_change(struct heap_state *state, struct row_keys keys, size_t peak, uint64_t blocks,
                       uint64_t bytes) {
    if (!state->changes.shape)
        state->changes = table_make(&heap_shape, "stack thread moment");
    if (peak < state->peaks.count)
        table_add(&state->changes,
                  &(struct heap_row){keys, peak, .peak_blocks = blocks, .peak_bytes = bytes});
}

void heap_decode(struct decoder *decoder, const struct format_counts *row) {
    struct heap_state *state = decoder->state;
    const uint64_t *values = row->values;
    /* A release is booked to the thread and the stack that made the allocation. */
    uint64_t origin = row->key[1] >> FORMAT_END_BITS, age = origin >> FORMAT_HEAP_THREAD_BITS;
    uint32_t thread = (uint32_t)origin;
    size_t known = map_find(&state->thread_index, &thread, sizeof thread);
    struct row_keys keys = {
        .stack = decoder_stack(known == MAP_MISSING ? 0 : state->streams.items[known], row->key[0]),
        .thread = thread};
    uint64_t allocations = values[FORMAT_HEAP_ALLOCATIONS], frees = values[FORMAT_HEAP_FREES];
    uint64_t blocks = allocations - frees;
    uint64_t bytes = values[FORMAT_HEAP_BYTES] - values[FORMAT_HEAP_FREED_BYTES];

    if (decoder_selects(decoder, row->interval, &keys.segment)) {
        DECODER_ADD(decoder, HEAP_STACKS, heap_row, keys, 0, allocations, values[FORMAT_HEAP_BYTES],
                    frees, values[FORMAT_HEAP_FREED_BYTES],
                    format_key_end(row->key[1]) == FORMAT_STACK_WHOLE ? 0 : allocations,
                    .growth = (int64_t)bytes);
        decoder->data->overhead_ns += (double)allocations * ALLOCATION_NS + (double)frees * FREE_NS;
    } else {
        /* An empty row keeps the stacks in the file's order, whatever is selected. */
        DECODER_ADD(decoder, HEAP_STACKS, heap_row, .keys = keys);
    }
    if (age <= row->interval && decoder_selects(decoder, row->interval - age, &keys.segment))
        DECODER_ADD(decoder, HEAP_STACKS, heap_row, keys, .leaked_blocks = blocks,
                    .leaked_bytes = bytes);

    const struct heap_interval *peaks = state->peaks.items;
    size_t next = order_first_after(state->peaks.count, i, peaks[i].number < row->interval);
    if (next < state->peaks.count && peaks[next].number == row->interval && peaks[next].mark &&
        values[FORMAT_HEAP_MARK] >= peaks[next].mark) {
        /* A part of the row's change came after the peak within this same interval. */
        add_change(state, keys, next + 1, values[FORMAT_HEAP_BLOCKS_SINCE],
                   values[FORMAT_HEAP_BYTES_SINCE]);
        blocks -= values[FORMAT_HEAP_BLOCKS_SINCE];
        bytes -= values[FORMAT_HEAP_BYTES_SINCE];
    }
    add_change(state, keys, next, blocks, bytes);
}

/* A damaged or growing file may show a release without its allocation. */
static bool is_positive(uint64_t blocks, uint64_t bytes) {
    return (int64_t)blocks > 0 && (int64_t)bytes >= 0;
}

static void add_live(struct decoder *decoder, const struct table *live, size_t peak) {
    const struct heap_state *state = decoder->state;
    rows_each (const struct heap_row, sum, &live->rows) {
        if (!is_positive(sum->peak_blocks, sum->peak_bytes))
            continue;
        struct heap_row row = *sum;
        row.keys.segment = state->peaks.items[peak].segment;
        row.moment = 0;
        if (peak == state->highest)
            table_add(&decoder->decoded->sources[HEAP_STACKS], &row);
        row.moment = moment_of(decoder, row.keys.segment);
        if (decoder->options->segments.marks.count)
            table_add(&decoder->decoded->sources[HEAP_AT_PEAKS], &row);
    }
}

static int compare_moments(const void *left, const void *right) {
    return ORDER((*(struct heap_row *const *)left)->moment,
                 (*(struct heap_row *const *)right)->moment);
}

static bool has_blocks(const struct heap_row *row) {
    return row->allocations || row->frees || row->peak_blocks || row->leaked_blocks;
}

void heap_end(struct decoder *decoder) {
    struct heap_state *state = decoder->state;
    struct table live = table_make(&heap_shape, "stack thread");
    row_list *changes = &state->changes.rows, *rows = &decoder->decoded->sources[HEAP_STACKS].rows;
    if (state->peaks.count > 1)
        array_sort(changes, compare_moments);
    for (size_t peak = 0, at = 0; peak < state->peaks.count; peak++) {
        while (at < changes->count && ((struct heap_row *)changes->items[at])->moment == peak)
            table_add(&live, changes->items[at++]);
        add_live(decoder, &live, peak);
    }
    rows_each (struct heap_row, row, rows)
        if (!is_positive(row->leaked_blocks, row->leaked_bytes))
            row->leaked_blocks = row->leaked_bytes = 0;
    array_keep(rows, row, has_blocks(*row));
    table_free(&live);
    table_free(&state->changes);
    map_free(&state->interval_index);
    map_free(&state->thread_index);
    array_free(&state->intervals);
    array_free(&state->streams);
    array_free(&state->peaks);
}
