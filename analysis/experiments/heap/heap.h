/* The heap experiment: what was allocated, what was live at the peak, what leaked, and how the heap
 * grew. decode.c reads a file, owners.c finds the libraries' own blocks, and report.c lays out the
 * merged tables. */
#ifndef ANALYSIS_EXPERIMENTS_HEAP_HEAP_H
#define ANALYSIS_EXPERIMENTS_HEAP_HEAP_H

#include "analysis/model/results.h"

/* HEAP_AT_PEAKS has the same shape as HEAP_STACKS, and is filled only for the HTML page. */
enum { HEAP_STACKS, HEAP_INTERVALS, HEAP_AT_PEAKS };

/* Sums are modulo 2^64, so that they can fall below zero on the way. */
struct heap_row {
    struct row_keys keys;
    uint64_t moment;                                 /* in HEAP_AT_PEAKS, which peak it is about */
    uint64_t allocations, bytes, frees, freed_bytes; /* within the selection */
    uint64_t incomplete;                             /* allocations */
    int64_t growth;
    uint64_t peak_blocks, peak_bytes;     /* live at the selection's highest point */
    uint64_t leaked_blocks, leaked_bytes; /* allocated within the selection, and never freed */
    uint64_t in_mpi, mpi_leaked_bytes;    /* see owners.c */

    /* Derived for each site: the blocks behind its growth, and its heaviest stacks. */
    uint64_t grown_blocks, allocated_stack, peak_stack, leaked_stack, main_stack;
};

struct heap_interval_row {
    struct row_keys keys;
    uint64_t moment; /* names its segment's peak in HEAP_AT_PEAKS */
    struct phase phase;
    uint64_t intervals, allocations, bytes, frees, freed_bytes;
    int64_t growth;
    uint64_t peak_bytes; /* the highest in one process */
};

struct heap_interval {
    uint64_t number, segment;
    uint64_t allocations, bytes, frees, freed_bytes;
    uint64_t mark, bytes_since; /* of its highest marked peak; see format/tables.h */
    uint64_t peak_bytes;
};

/* The decoder's state. Each map indexes the array after it. */
struct heap_state {
    struct map interval_index;
    ARRAY(struct heap_interval) intervals;
    struct map thread_index;
    ARRAY(uint32_t) streams;
    ARRAY(struct heap_interval) peaks; /* the highest interval of each segment, in time order */
    size_t highest;                    /* the index of the highest of those */
    struct table changes;              /* see decode.c */
};

extern const struct shape heap_shape, heap_interval_shape;

void heap_scan(struct decoder *decoder, const struct format_counts *row);
void heap_start(struct decoder *decoder);
void heap_decode(struct decoder *decoder, const struct format_counts *row);
void heap_end(struct decoder *decoder);
void heap_inspect(struct stacks *stacks, uint32_t node, void *row);

#endif
