/* Tells whether the process that wrote a file is still running. That can be proved only on its own
 * host, so a process on another host never counts as running. */
#ifndef ANALYSIS_RUN_LIVENESS_H
#define ANALYSIS_RUN_LIVENESS_H

#include "format/records.h"

bool liveness_same_host(const struct format_process_record *process);
bool liveness_running(const struct format_process_record *process);

/* Returns the seconds since the process began to record. The process must be on this host. */
double liveness_age(const struct format_process_record *process);

#endif
