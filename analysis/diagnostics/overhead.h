/* What measuring cost, estimated from how many events of each kind a process recorded. Each decoder
 * adds the cost of its own events. bench/bench_estimate.py holds the estimate to what a run really
 * adds. The events are not timed, because that would double their cost. */
#ifndef ANALYSIS_DIAGNOSTICS_OVERHEAD_H
#define ANALYSIS_DIAGNOSTICS_OVERHEAD_H

#include "analysis/model/file_data.h"

/* CPU seconds within the selection, summed over the threads. */
double overhead_seconds(const struct file_data *data);

/* The overhead of all the processes, as a fraction of their time. */
double overhead_share(const process_array *processes);

#endif
