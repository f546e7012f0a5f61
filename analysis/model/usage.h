/* Turns a file's running totals of resource usage into those of the selection, and of each of its
 * intervals. */
#ifndef ANALYSIS_MODEL_USAGE_H
#define ANALYSIS_MODEL_USAGE_H

#include "analysis/model/file_data.h"

/* The totals at the last point that was added, and that point's index. Zeroed at first. */
struct usage_reading {
    struct format_usage totals;
    size_t point;
};

void usage_add_point(struct usage_reading *reading, struct file_data *data,
                     const struct format_caliper_record *caliper);

/* For a process that is running or was killed: adds the usage since its last point. `payload` is
 * the state chunk in which the runtime keeps the totals current. */
void usage_add_live(struct usage_reading *reading, struct file_data *data, const void *payload,
                    size_t size);

/* Whether the allowed CPUs that the record gives took effect before the selection ended. */
bool usage_has_affinity(const struct file_data *data, const struct format_affinity_record *record);

#endif
