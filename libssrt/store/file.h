/* The process's experiment file: its header and its chunks. The caller holds the lock unless noted.
 * Async-signal-safe. When the file can take no more, this says so once and stops the recording. */
#ifndef LIBSSRT_STORE_FILE_H
#define LIBSSRT_STORE_FILE_H

#include "format/layout.h"
#include "format/records.h"

enum file_state {
    FILE_POSTPONED, /* not created yet */
    FILE_OPEN,
    FILE_CUT_SHORT, /* the chunks it has can still be written */
    FILE_NONE,      /* removed, or it could not be created */
};

/* Needs no lock. */
enum file_state file_state(void);

/* Change it, then call file_publish_status(). It is kept while the file is put off. */
extern struct format_status file_status;

void file_create(const char *folder, const char *name, const struct format_process_record *record);
void file_publish_status(void);

/* Needs no lock, but only one thread at a time may call it. */
void file_heartbeat(const struct format_anchor *now);

/* A zeroed chunk with room for `payload` bytes or more, or NULL. */
struct format_chunk *file_chunk(enum format_chunk_kind kind, uint16_t type, uint32_t stream,
                                size_t payload);

/* The chunk will not be touched again. */
void file_release(struct format_chunk *chunk);

/* Brings a file without a shared mapping up to date. */
void file_sync(void);

/* The process is about to end: trims and syncs. The file can still grow afterwards. */
void file_prepare_for_exit(void);

/* Stops the recording, for a cause outside this module. */
void file_fail(int error);

void file_remove(void);
void file_after_fork(void);

#endif
