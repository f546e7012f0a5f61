/* Creates, grows and empties a recorder's counter tables. Finding and updating a row is inline, in
 * sdk/recorder.h. Async-signal-safe. */
#ifndef LIBSSRT_STORE_TABLE_H
#define LIBSSRT_STORE_TABLE_H

#include "libssrt/sdk/recorder.h"

void tables_start(struct ssrt_recorder *recorder);

/* Moves the rows to the log and empties the tables. Call it on the recorder's own thread. Returns
 * false if the file can take no more; the rows then stay in the tables, where the reader still
 * finds them. */
bool tables_flush(struct ssrt_recorder *recorder);

#endif
