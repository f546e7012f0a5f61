/* Divides the selected part of one file into bins on the run's time axis.
 *
 * The file's series tell when the time was spent, but only to within a step. Each caliper
 * interval's totals are exact, however short it is. So every selected interval's totals are shared
 * out among the bins that it overlaps, in the proportions that the series give. */
#ifndef ANALYSIS_MODEL_SERIES_READ_H
#define ANALYSIS_MODEL_SERIES_READ_H

#include "analysis/model/spans.h"
#include "format/series.h"

struct file_series {
    unsigned type; /* an enum format_series_type */
    struct format_series series;
};

typedef ARRAY(struct file_series) file_series_array;

/* Keeps a state chunk if it is a series. */
void series_keep(file_series_array *all, const struct format_chunk *chunk, const void *payload,
                 size_t size);

/* Fills `data->series`, once the rest of the file is read. `started_ns` is the process's. */
void series_read(struct file_data *data, const struct read_options *options,
                 const file_series_array *all, const span_array *spans, uint64_t started_ns);

#endif
