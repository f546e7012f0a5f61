/* Reads the process's resource usage, and keeps it current in the file. The caller holds the lock.
 * Async-signal-safe. */
#ifndef LIBSSRT_CONTROL_USAGE_H
#define LIBSSRT_CONTROL_USAGE_H

#include "libssrt/control/cores.h"

/* Call this at the start of the experiment, and again in a forked child. */
void usage_start(void);

/* Returns the usage now, and adds it to the series. `interval` is the one that is under way, or
 * that a point is ending. */
struct format_usage usage_read(enum cores_occasion occasion, uint32_t interval);

/* Writes the usage to the file's state chunk, if there is a file. `point` is the number of the
 * latest caliper point. */
void usage_publish(uint32_t point);

#endif
