/* Whether the process that wrote a file is provably still running, as seen from this machine. */
#ifndef ANALYSIS_RUN_LIVENESS_H
#define ANALYSIS_RUN_LIVENESS_H

#include "format/records.h"

bool liveness_same_host(const struct format_process_record *process);
bool liveness_running(const struct format_process_record *process);

/* Seconds from the process's first anchor until now; for a process on this host. */
double liveness_age(const struct format_process_record *process);

#endif
