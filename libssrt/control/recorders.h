/* Works on recorders. */
#ifndef LIBSSRT_CONTROL_RECORDERS_H
#define LIBSSRT_CONTROL_RECORDERS_H

#include "libssrt/sdk/recorder.h"

/* Logs tables. */
void recorders_flush(struct ssrt_recorders *recorders);

/* Seals. */
void recorders_seal(void);

/* Counts. */
uint64_t recorders_count_events(enum module_id module);

#endif
