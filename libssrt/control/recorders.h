/* Keeps the recorders in step with the experiment. recorders.c also holds the slow paths of
 * sdk/recorder.h. The caller of the functions here holds the lock. Async-signal-safe. */
#ifndef LIBSSRT_CONTROL_RECORDERS_H
#define LIBSSRT_CONTROL_RECORDERS_H

#include "libssrt/sdk/recorder.h"

/* Moves the table rows of one thread's recorders to their logs. That thread must be the caller, or
 * have ended. `recorders` may be NULL. */
void recorders_flush(struct ssrt_recorders *recorders);

/* Checksums what the logs of every thread hold so far. */
void recorders_seal(void);

/* Returns the samples or calls that a module has counted on all threads. */
uint64_t recorders_count_events(enum module_id module);

#endif
