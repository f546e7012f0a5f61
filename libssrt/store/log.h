/* Appends records to a stream. A log belongs to one writer at a time: a recorder's to its thread,
 * and stream 0 to the holder of the lock. Async-signal-safe. */
#ifndef LIBSSRT_STORE_LOG_H
#define LIBSSRT_STORE_LOG_H

#include "libssrt/sdk/recorder.h"

/* Room for `size` bytes, or NULL. They count once log_publish() is given their end. */
uint8_t *log_reserve(struct ssrt_log *log, size_t size);
void log_publish(struct ssrt_log *log, const uint8_t *end);

/* Checksums what the log holds so far. Any thread that holds the lock may call it. */
void log_seal(struct ssrt_log *log);

/* For stream 0, under the lock. The first moves the waiting records into the new file. */
void log_process_open(void);
void log_process_seal(void);
void log_process_after_fork(void);

#endif
