/* Sorts more records than memory holds. */
#ifndef ANALYSIS_TRACE_SORTER_H
#define ANALYSIS_TRACE_SORTER_H

#include "analysis/trace/spool.h"

/* A record starts with this, and its size is a multiple of 8. Equal keys keep their order. */
struct sorter_key {
    uint64_t major, minor;
};

struct sorter_run {
    uint64_t offset, end; /* of what is still to be read */
    struct buffer buffer;
};

/* Start with `record_size` set and the rest zeroed. `run_size` is then some megabytes. */
struct sorter {
    size_t record_size, run_size;
    uint64_t count;
    struct buffer filling;
    struct spool spool;
    ARRAY(struct sorter_run) runs;
};

void sorter_add(struct sorter *sorter, const void *record);

/* Hands every record over in order, telling progress_at() their number. Once only. */
bool sorter_drain(struct sorter *sorter, void (*take)(void *context, const void *record),
                  void *context, struct error *error);
void sorter_free(struct sorter *sorter);

#endif
