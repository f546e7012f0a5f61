/* Periodic work: the heartbeat and the periodic caliper points. A wall-clock timer would cut the
 * program's sleeps short, so events and CPU-time ticks drive it, and points that fell due while the
 * program slept are recorded afterwards, at their own times. Async-signal-safe. */
#ifndef LIBSSRT_CONTROL_PERIODIC_H
#define LIBSSRT_CONTROL_PERIODIC_H

#include "format/layout.h"

/* At the start and in a forked child. */
void periodic_start(void);

/* Does what is due, and sets when to come back. */
void periodic_run_due(void);

/* Records the periodic points that are due by `now`. The caller holds the lock. */
void periodic_record_points(const struct format_anchor *now);

/* The CPU time between the ticks that periodic points need from each thread; 0 for none. */
uint64_t periodic_tick_ns(void);
void periodic_tick(void);

#endif
