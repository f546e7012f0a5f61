/* What measuring cost. The runtime measures that itself. For a file of release 0.1.0 it is
 * estimated from the number of events of each kind, and each decoder adds the typical cost of its
 * own. */
#ifndef ANALYSIS_DIAGNOSTICS_OVERHEAD_H
#define ANALYSIS_DIAGNOSTICS_OVERHEAD_H

#include "analysis/model/profile.h"

/* CPU seconds within the selection, summed over the threads. */
double overhead_seconds(const struct file_data *data);

/* The overhead of all the processes, as a fraction of their time. */
double overhead_share(const process_array *processes);

/* Says where that figure comes from, as in "measured in this run". */
const char *overhead_basis(const process_array *processes);

/* Warns if the overhead is large enough to distort the report. */
void overhead_check(struct profile *profile);

#endif
