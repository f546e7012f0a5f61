/* Does the periodic work: it writes the heartbeat, which shows when the process was last alive, and
 * records periodic caliper points. A wall-clock timer would cut the program's sleeps short, so
 * recorded events and CPU timers drive this instead. Points that fell due while the program slept
 * are recorded afterwards, dated when they were due. Async-signal-safe. */
#ifndef LIBSSRT_CONTROL_PERIODIC_H
#define LIBSSRT_CONTROL_PERIODIC_H

#include "format/layout.h"

/* Sets the first deadlines, at the start of the experiment and again in a forked child. */
void periodic_start(void);

/* Does the work that is due, and sets the next deadline. */
void periodic_run_due(void);

/* Records the periodic points that are due by `now`. The caller holds the lock. */
void periodic_record_points(const struct format_anchor *now);

/* Returns the CPU time after which a thread must call periodic_tick() again, if it has run for
 * `cpu_ns`. That keeps the heartbeat and the usage current even in a program that has no events. */
uint64_t periodic_tick_ns(uint64_t cpu_ns);
void periodic_tick(void);

#endif
