/* One file's heap rows. What was live at the peak, and what leaked, depend on rows outside the
 * selection, so the first reading surveys them all and the second sums them by stack. */
#ifndef ANALYSIS_EXPERIMENTS_HEAP_HEAP_TALLY_H
#define ANALYSIS_EXPERIMENTS_HEAP_HEAP_TALLY_H

#include "analysis/run/range.h"

/* Sums are modulo 2^64, so that they may fall below zero on the way. */
struct heap_amount {
    uint64_t blocks, bytes;
};

struct heap_counts {
    struct heap_amount allocated, freed; /* within the selection */
    struct heap_amount peak;             /* live at the selection's highest point */
    struct heap_amount leaked;           /* allocated within the selection, and never freed */
};

struct heap_tally_stack {
    uint64_t thread, stack;
    uint64_t incomplete; /* allocations */
    struct heap_counts counts;
};

struct heap_tally_interval {
    uint64_t number;
    struct heap_amount allocated, freed;
    uint64_t mark, bytes_since; /* of its highest marked peak */
    uint64_t peak_bytes;        /* after heap_tally_find_peak() */
};

/* Zeroed, it is empty. Each map indexes the array after it. */
struct heap_tally {
    struct map interval_index; /* only until heap_tally_find_peak(), which sorts them */
    ARRAY(struct heap_tally_interval) intervals;
    struct map thread_index;
    ARRAY(uint32_t) streams;
    struct map stack_index;
    ARRAY(struct heap_tally_stack) stacks;
    uint64_t peak_interval, peak_mark; /* no mark: the peak is the interval's end */
};

void heap_tally_survey(struct heap_tally *heap, const struct format_counts *row);
void heap_tally_find_peak(struct heap_tally *heap, const struct timeline *timeline,
                          const struct selection *selection);
void heap_tally_add(struct heap_tally *heap, const struct format_counts *row,
                    const struct timeline *timeline, const struct selection *selection);

/* The stream that holds a thread's stacks; 0, which holds none, if that is unknown. */
uint32_t heap_tally_stream(const struct heap_tally *heap, uint64_t thread);
void heap_tally_free(struct heap_tally *heap);

static inline void heap_amount_add(struct heap_amount *sum, struct heap_amount amount) {
    sum->blocks += amount.blocks;
    sum->bytes += amount.bytes;
}

#endif
