/* An external merge sort, for more records than memory holds. It sorts them in runs, which it keeps
 * in a spool, and merges the runs at the end. */
#ifndef ANALYSIS_TRACE_SPILL_SORTER_H
#define ANALYSIS_TRACE_SPILL_SORTER_H

#include "analysis/trace/spill/spool.h"

/* Each record starts with its key, and its size is a multiple of 8. The sort is stable. */
struct sorter_key {
    uint64_t major, minor;
};

struct sorter_run {
    uint64_t offset, end; /* the part of the spool that is not yet in `buffer` */
    struct buffer buffer;
};

/* Set `record_size` and zero the rest. A `run_size` of 0 stands for 32 MB. */
struct sorter {
    size_t record_size, run_size;
    uint64_t count;
    struct buffer filling; /* the records of the next run */
    struct spool spool;
    ARRAY(struct sorter_run) runs;
};

void sorter_add(struct sorter *sorter, const void *record);

/* Passes every record to `take` in order, and reports their number to progress_at(). It can be
 * called only once. */
bool sorter_drain(struct sorter *sorter, void (*take)(void *context, const void *record),
                  void *context, struct error *error);
void sorter_free(struct sorter *sorter);

#endif
