/* A recorder's counter tables, apart from the inline path in recorder.h. Async-signal-safe. */
#ifndef LIBSSRT_STORE_TABLE_H
#define LIBSSRT_STORE_TABLE_H

#include "libssrt/sdk/recorder.h"

void tables_start(struct ssrt_recorder *recorder);

/* Moves the rows to the log and empties the tables; on the recorder's own thread. False if the file
 * can take no more: the rows then stay where they are, and readable. */
bool tables_flush(struct ssrt_recorder *recorder);

#endif
