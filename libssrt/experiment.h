/* The experiment's state in this process: deferred, recording, suspended or over.
 * Async-signal-safe. Each function takes the lock if it needs it. */
#ifndef LIBSSRT_EXPERIMENT_H
#define LIBSSRT_EXPERIMENT_H

#include "format/layout.h"
#include "format/records.h"
#include "settings/settings.h"

/* Fixed once the experiment has started. */
extern struct settings experiment_settings;

/* Records point 0 and starts recording: at the start, and again in a forked child. */
void experiment_begin(void);

/* Ends collection for good, leaving the file as it is. */
void experiment_finish(void);

/* Over is also the state before the start, and of a process that is not measured. */
bool experiment_is_over(void);
bool experiment_is_deferred(void);
bool experiment_is_recording(void);

/* An MPI-only experiment in a process that has not started MPI, and may be just a launcher. */
bool experiment_awaits_mpi(void);

/* A file is put off until there is something to keep, in processes that often have nothing. */
void experiment_need_file(void);

/* Makes every recorder look again at the interval, the clears and the load map. */
void experiment_new_epoch(void);

/* Records a point that opens an interval, and gives its number or -1. The second form is for a
 * moment in the past, and needs the lock. */
int experiment_point(enum format_caliper_kind kind, struct format_text label);
int experiment_point_at(enum format_caliper_kind kind, struct format_text label,
                        const struct format_anchor *at);
bool experiment_has_user_points(void);

void experiment_init(void);
void experiment_suspend(bool suspend);
void experiment_clear(void);

/* A module's samples or calls since the last clear. */
uint64_t experiment_events(enum module_id module);

/* Ends collection and removes the file. */
void experiment_stop(void);

#endif
