/* One file's rows by slice, and the steps that merge them into the sheets. */
#ifndef ANALYSIS_SLICES_READING_H
#define ANALYSIS_SLICES_READING_H

#include "analysis/slices/slices.h"

/* A process's highest point within a slice. */
struct slice_peak {
    uint32_t slice;
    uint64_t interval, mark, bytes; /* as in heap_tally */
};

/* Made on a thread of its own, and keyed by the file's own ids. */
struct slice_reading {
    const struct slices *slices;
    const struct process *process;
    struct file_data *data;
    ARRAY(uint32_t) slice_of; /* by interval */
    struct map row_index;
    ARRAY(struct file_row) rows;    /* each key has the slice in place of the thread */
    ARRAY(struct slice_peak) peaks; /* in the order of time */
    struct sheet heap, live;
};

struct slice_merging {
    struct slices *slices;
    struct profile *profile;
    struct sheet weights[METRIC_COUNT]; /* by stack node */
    struct map spread_sites;            /* those that are kept by rank */
    uint64_t started_ns;                /* of the first process */
    uint32_t moments;
};

void slice_rows_merge(struct slice_merging *merging, struct slice_reading *reading);

void slice_heap_start(struct slice_reading *reading, const struct file_data *data);
void slice_heap_watch(struct slice_reading *reading, const struct file_data *data,
                      const struct format_counts *row);
void slice_heap_merge(struct slice_merging *merging, struct slice_reading *reading);

void slice_metrics_add(struct slice_merging *merging, enum metric_id id, uint32_t slice,
                       uint32_t node, struct weight weight);

/* Turns a metric's weights into its sheets, and frees them. */
void slice_metrics_finish(struct slice_merging *merging, const struct metric *metric);

#endif
