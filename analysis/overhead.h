/* What measuring cost a process, estimated from how many events of each kind it recorded. */
#ifndef ANALYSIS_OVERHEAD_H
#define ANALYSIS_OVERHEAD_H

#include "analysis/inputs.h"
#include "analysis/tally.h"

/* CPU seconds within the selection, summed over threads. */
double overhead_seconds(const struct process *process, const struct tally *tally);

/* The overhead of all of them, as a fraction of their time. */
double overhead_share(const process_array *processes);

#endif
