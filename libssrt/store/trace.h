/* Gives a recorder's trace writer its chunks, until the process's trace has reached -max-size. */
#ifndef LIBSSRT_STORE_TRACE_H
#define LIBSSRT_STORE_TRACE_H

#include "libssrt/sdk/recorder.h"

/* Called under the lock when a thread takes the recorder over. */
void trace_thread_start(struct ssrt_recorder *recorder);

#endif
