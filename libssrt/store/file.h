/* Manages the process's experiment file: its header and its chunks. When the file can take no more,
 * this module says so once and stops the recording. The caller holds the lock unless noted.
 * Async-signal-safe. */
#ifndef LIBSSRT_STORE_FILE_H
#define LIBSSRT_STORE_FILE_H

#include "format/layout.h"
#include "format/records.h"

enum file_state {
    FILE_POSTPONED, /* not created yet */
    FILE_OPEN,
    FILE_CUT_SHORT, /* it cannot grow, but its existing chunks can still be written */
    FILE_NONE,      /* removed, or it could not be created */
};

/* Returns the file's state. It needs no lock. */
enum file_state file_state(void);

/* The status that the header shows. After changing it, call file_publish_status(). Changes made
 * while the file is postponed appear once it is created. */
extern struct format_status file_status;

void file_create(const char *folder, const char *name, const struct format_process_record *record);
void file_publish_status(void);

/* Writes the current time to the header. It needs no lock, but only one thread at a time may call
 * it. */
void file_heartbeat(const struct format_anchor *now);

/* Adds a zeroed chunk with room for at least `payload` bytes. Returns NULL if the file can take no
 * more. */
struct format_chunk *file_chunk(enum format_chunk_kind kind, uint16_t type, uint32_t stream,
                                size_t payload);

/* Gives up a chunk that the caller will not touch again, so that it can be unmapped. */
void file_release(struct format_chunk *chunk);

/* Writes the data out, if the file has no shared mapping. */
void file_sync(void);

/* Trims the file and writes it out, because the process is about to end. The file can still grow
 * afterwards. */
void file_prepare_for_exit(void);

/* Stops the recording because of an error outside this module, such as a lack of memory. */
void file_fail(int error);

void file_remove(void);
void file_after_fork(void);

#endif
