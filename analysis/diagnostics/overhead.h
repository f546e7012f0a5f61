/* What measuring cost a process, estimated from how many events of each kind it recorded. */
#ifndef ANALYSIS_DIAGNOSTICS_OVERHEAD_H
#define ANALYSIS_DIAGNOSTICS_OVERHEAD_H

#include "analysis/model/file_data.h"
#include "analysis/run/inputs.h"

/* CPU seconds within the selection, summed over threads. */
double overhead_seconds(const struct process *process, const struct file_data *data);

/* The overhead of all of them, as a fraction of their time. */
double overhead_share(const process_array *processes);

#endif
