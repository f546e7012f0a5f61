/* Divides the time of a call among the caliper intervals that it spans. The parts become rows with
 * a time and no count, which the decoders take like any other row. */
#ifndef ANALYSIS_MODEL_SPANS_H
#define ANALYSIS_MODEL_SPANS_H

#include "analysis/model/file_data.h"

/* A call that crossed a caliper point or a suspension, or was under way when the file ended. */
struct span {
    uint32_t stream;
    struct format_span_record call;
    bool is_unfinished; /* it has no record, because it never returned */
};

/* The `end` of a call that had not returned. The reader replaces it with the end of the timeline,
 * once it has read the whole file. */
#define SPAN_UNDER_WAY UINT64_MAX

typedef ARRAY(struct span) span_array;

/* Passes `add` a row for each interval in which some of the call was recorded. */
void spans_divide(const struct timeline *timeline, const struct span *span,
                  void (*add)(void *context, const struct format_counts *row), void *context);

/* A file of release 0.1.0 has no span records, so a call's whole time is in the interval in which
 * it ended. Call this for every row. It sets `time_moved` or `time_added` in `data` if the row's
 * longest call is too long for its interval. */
void spans_check_row(struct file_data *data, const struct format_counts *row);

#endif
