/* Records the process's CPU time and resident memory over time, as a series of format/series.h. The
 * caller holds the lock. Async-signal-safe. */
#ifndef LIBSSRT_CONTROL_SERIES_H
#define LIBSSRT_CONTROL_SERIES_H

#include "format/usage.h"

/* Call this at the start of the experiment, and again in a forked child. */
void series_start(void);

/* Adds a reading. The series stays in memory until the process has a file. */
void series_update(const struct format_usage *usage);

#endif
