/* Controls the experiment in this process: begins, suspends, clears and ends it, and records
 * caliper points. Async-signal-safe. Each function takes the lock if it needs it. */
#ifndef LIBSSRT_CONTROL_EXPERIMENT_H
#define LIBSSRT_CONTROL_EXPERIMENT_H

#include "format/layout.h"
#include "format/records.h"
#include "settings/settings.h"

/* Records point 0 and starts recording, unless the experiment is deferred. A forked child calls it
 * again, and continues in its parent's state. */
void experiment_begin(void);

/* Ends collection permanently, and leaves the file as it is. */
void experiment_finish(void);

/* Records a caliper point now, and opens the interval after it. Returns the point's number, or
 * -1. */
int experiment_point(enum format_caliper_kind kind, struct format_text label);
bool experiment_has_user_points(void);

/* These start a deferred experiment, suspend or restart recording, and discard the data recorded so
 * far. */
void experiment_init(void);
void experiment_suspend(bool suspend);
void experiment_clear(void);

/* Returns the number of samples or calls that a module has recorded since the last clear. */
uint64_t experiment_events(enum module_id module);

/* Ends collection and removes the file. */
void experiment_stop(void);

#endif
