#include "libssrt/store/log.h"

#include "format/checksum.h"
#include "libssrt/base/process.h"
#include "libssrt/store/file.h"

#include <errno.h>
#include <string.h>

enum { FIRST_CHUNK = 1024, LARGEST_CHUNK = 128 << 10, FIRST_PENDING = 4096 };

static uint8_t *records_of(struct format_chunk *chunk) {
    return (uint8_t *)(chunk + 1);
}

void log_seal(struct ssrt_log *log) {
    struct format_chunk *chunk = log->chunk;
    if (!chunk)
        return;
    uint64_t seal = __atomic_load_n(&chunk->seal, __ATOMIC_ACQUIRE), longer;
    do {
        uint32_t used = __atomic_load_n(&chunk->used, __ATOMIC_ACQUIRE);
        uint32_t sealed = (uint32_t)(seal >> 32);
        longer = (uint64_t)used << 32 |
                 format_crc32((uint32_t)seal, records_of(chunk) + sealed, used - sealed);
    } while (!__atomic_compare_exchange_n(&chunk->seal, &seal, longer, false, __ATOMIC_ACQ_REL,
                                          __ATOMIC_ACQUIRE));
}

bool log_seal_if_ended(struct ssrt_log *log) {
    bool has_ended = __atomic_load_n(&file_status.ending, __ATOMIC_RELAXED) != FORMAT_ENDING_NONE;
    if (has_ended)
        log_seal(log);
    return has_ended;
}

static bool refill(struct ssrt_log *log, size_t size) {
    ssrt_lock();
    if (!log->next_size)
        log->next_size = FIRST_CHUNK;
    size_t usual = log->next_size - sizeof(struct format_chunk);
    struct format_chunk *chunk =
        file_chunk(FORMAT_CHUNK_LOG, 0, log->stream, size > usual ? size : usual);
    if (chunk) {
        log_seal(log);
        if (log->chunk)
            file_release(log->chunk);
        log->chunk = chunk;
        if (log->next_size < LARGEST_CHUNK)
            log->next_size *= 2;
    }
    ssrt_unlock();
    return chunk;
}

uint8_t *log_reserve(struct ssrt_log *log, size_t size) {
    const struct format_chunk *chunk = log->chunk;
    if ((!chunk || sizeof *chunk + chunk->used + size > chunk->size) && !refill(log, size))
        return NULL;
    return records_of(log->chunk) + log->chunk->used;
}

void log_publish(struct ssrt_log *log, const uint8_t *end) {
    __atomic_store_n(&log->chunk->used, (uint32_t)(end - records_of(log->chunk)), __ATOMIC_RELEASE);
    log_seal_if_ended(log);
}

static bool append(struct ssrt_log *log, enum format_record_type type, const void *fields) {
    uint8_t *room = log_reserve(log, format_record_size(type, fields));
    if (room)
        log_publish(log, format_record_encode(room, type, fields));
    return room;
}

bool ssrt_record(struct ssrt_recorder *recorder, enum format_record_type type, const void *fields) {
    return process_owns(recorder) && append(&recorder->log, type, fields);
}

static struct ssrt_log process_log;

/* Holds the records of stream 0 while the file is postponed. */
static struct {
    uint8_t *bytes;
    size_t size, capacity;
    bool lost;
} pending;

static void add_pending(enum format_record_type type, const void *fields) {
    size_t size = pending.size + format_record_size(type, fields);
    if (size > pending.capacity) {
        size_t capacity = 2 * size > FIRST_PENDING ? 2 * size : FIRST_PENDING;
        uint8_t *bytes = size < FORMAT_CHUNK_MAX / 2 ? ssrt_map(capacity) : NULL;
        if (!bytes) {
            pending.lost = true;
            return;
        }
        if (pending.size)
            memcpy(bytes, pending.bytes, pending.size);
        ssrt_unmap(pending.bytes, pending.capacity);
        pending.bytes = bytes;
        pending.capacity = capacity;
    }
    format_record_encode(pending.bytes + pending.size, type, fields);
    pending.size = size;
}

void ssrt_record_for_process(enum format_record_type type, const void *fields) {
    if (!process->pid)
        return;
    ssrt_lock();
    if (file_state() == FILE_POSTPONED)
        add_pending(type, fields);
    else if (file_state() != FILE_NONE)
        append(&process_log, type, fields);
    ssrt_unlock();
}

void log_process_open(void) {
    uint8_t *room = pending.size ? log_reserve(&process_log, pending.size) : NULL;
    if (room) {
        memcpy(room, pending.bytes, pending.size);
        log_publish(&process_log, room + pending.size);
    }
    if (pending.lost)
        file_fail(ENOMEM);
    ssrt_unmap(pending.bytes, pending.capacity);
    memset(&pending, 0, sizeof pending);
}

void log_process_seal(void) {
    log_seal(&process_log);
}

/* The parent's buffer is not unmapped, because another thread may have been replacing it at the
 * time of the fork. */
void log_process_after_fork(void) {
    memset(&pending, 0, sizeof pending);
    process_log = (struct ssrt_log){0};
}
