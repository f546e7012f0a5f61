/* Divides the time of a call among the caliper intervals that it spans. The parts become rows with
 * a time and no count, which the decoders take like any other row. */
#ifndef ANALYSIS_MODEL_SPANS_H
#define ANALYSIS_MODEL_SPANS_H

#include "analysis/model/file_data.h"

/* A call of a span record, or one that was under way when the file ended. */
struct span {
    uint32_t stream;
    struct format_span_record call;
};

/* As a call's `end`, this stands for the end of the timeline, which is known last. */
#define SPAN_UNDER_WAY UINT64_MAX

typedef ARRAY(struct span) span_array;

/* Passes `add` a row for each interval in which some of the call was recorded. */
void spans_divide(const struct timeline *timeline, const struct span *span,
                  void (*add)(void *context, const struct format_counts *row), void *context);

/* In a file without span records, a call's whole time is in the interval in which it ended. Takes
 * any row, and notes in `data` if it shows that this has moved a notable amount of time. */
void spans_check_row(struct file_data *data, const struct format_counts *row);

#endif
