/* The experiment's state in this process: deferred, recording, suspended or over.
 * Async-signal-safe. Each function takes the lock if it needs it. */
#ifndef LIBSSRT_CONTROL_EXPERIMENT_H
#define LIBSSRT_CONTROL_EXPERIMENT_H

#include "format/layout.h"
#include "format/records.h"
#include "settings/settings.h"

/* Records point 0 and starts recording: at the start, and again in a forked child. */
void experiment_begin(void);

/* Ends collection for good, leaving the file as it is. */
void experiment_finish(void);

/* Records a point that opens an interval, and gives its number or -1. The second form is for a
 * moment in the past, and needs the lock. */
int experiment_point(enum format_caliper_kind kind, struct format_text label);
bool experiment_has_user_points(void);

void experiment_init(void);
void experiment_suspend(bool suspend);
void experiment_clear(void);

/* A module's samples or calls since the last clear. */
uint64_t experiment_events(enum module_id module);

/* Ends collection and removes the file. */
void experiment_stop(void);

#endif
