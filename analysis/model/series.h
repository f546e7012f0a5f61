/* The run over time: CPU time, MPI, I/O and resident memory, in bins of equal length. Bin N starts
 * N widths after the run did. A width is a millisecond times a power of two, so bins of any two
 * widths can be merged. */
#ifndef ANALYSIS_MODEL_SERIES_H
#define ANALYSIS_MODEL_SERIES_H

#include "analysis/model/table.h"

enum { SERIES_BINS = 200 }; /* at most */

static inline double series_width(uint64_t level) {
    return ldexp(1e-3, (int)level);
}

/* The sums of one bin. Times are in seconds. */
struct series_row {
    struct row_keys keys;
    uint64_t level, bin;
    double seconds; /* that were both selected and recorded */
    double cpu, mpi, io;
    double mpi_basis, io_basis; /* the part of `seconds` in which each was measured */
    double memory;              /* resident bytes times seconds */
    double calls;               /* of MPI, without tests and probes */
    double points;              /* intervals that ended here, and that a user's point opened */
};

typedef ARRAY(struct series_row) series_row_array;

/* The bins of all processes but the bystanders. */
struct run_series {
    struct table rows; /* by segment and bin, once finished */
    uint64_t level, first, last;
    size_t processes, lacking; /* how many have a series, and how many have none */
};

void series_start(struct run_series *series);

/* Adds one process's rows, which have one level and come in the order of their bins. */
void series_add(struct run_series *series, const series_row_array *rows);
void series_finish(struct run_series *series);

/* The number of bins from the first that has anything to the last. */
static inline size_t series_count(const struct run_series *series) {
    return series->processes ? series->last - series->first + 1 : 0;
}

void series_sum(struct series_row *sum, const struct series_row *row);

#endif
