/* Appends records to a stream of the file. A log has one writer at a time. A recorder's log belongs
 * to its thread, and the process's log (stream 0) to the holder of the lock. Async-signal-safe. */
#ifndef LIBSSRT_STORE_LOG_H
#define LIBSSRT_STORE_LOG_H

#include "libssrt/sdk/recorder.h"

/* log_reserve() returns room for `size` bytes, or NULL. The bytes become part of the log when
 * log_publish() is called with their end. */
uint8_t *log_reserve(struct ssrt_log *log, size_t size);
void log_publish(struct ssrt_log *log, const uint8_t *end);

/* Checksums what the log holds so far. The log's writer may call it, and so may any thread that
 * holds the lock. */
void log_seal(struct ssrt_log *log);

/* Seals the log if the end of the process has been recorded, and returns whether it has. From then
 * on, the process may be gone at any moment, and nothing else would seal the log. */
bool log_seal_if_ended(struct ssrt_log *log);

/* These work on stream 0, and the caller holds the lock. log_process_open() moves the records that
 * waited in memory into the new file. */
void log_process_open(void);
void log_process_seal(void);
void log_process_after_fork(void);

#endif
