/* Supplies chunks to a recorder's trace writer, until the process's trace reaches -max-size.
 * Async-signal-safe. */
#ifndef LIBSSRT_STORE_TRACE_H
#define LIBSSRT_STORE_TRACE_H

#include "libssrt/sdk/recorder.h"

/* Sets the writer up when a thread starts using the recorder. The caller holds the lock. */
void trace_thread_start(struct ssrt_recorder *recorder);

/* Seals the recorder's trace. If the end of the process has been recorded, whatever is added to it
 * later is sealed at once. The caller holds the lock. */
void trace_seal(struct ssrt_recorder *recorder);

#endif
