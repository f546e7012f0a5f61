/* Reads a whole file. The order of the steps here is what makes it safe to read a file that is
 * still growing. */
#include "format/reader/private.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { DAMAGES_TOLD = 8, STATE_BYTES_MAX = 1 << 30, COPY_BYTES_MAX = 64 << 10 };

const uint8_t *reader_load(struct reader_pass *pass, uint64_t offset, size_t *size) {
    uint64_t left = offset < pass->reader->file_size ? pass->reader->file_size - offset : 0;
    if (*size > left)
        *size = left;
    if (!pass->buffer || *size > pass->buffer_size) {
        free(pass->buffer);
        pass->buffer = memory_resize(NULL, *size, 1);
        pass->buffer_size = *size;
    }
    *size = reader_fetch(pass->reader, offset, pass->buffer, *size);
    return pass->buffer;
}

void reader_damage(struct reader_pass *pass, const char *format, ...) {
    if (++pass->damages > DAMAGES_TOLD || !pass->visitor->damage)
        return;
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    pass->visitor->damage(pass->visitor->context, message);
}

static size_t payload_size(const struct reader_chunk *chunk) {
    return chunk->header.size - sizeof chunk->header;
}

static void snapshot_state(struct reader_pass *pass, struct reader_chunk *chunk, uint64_t *held) {
    size_t size = payload_size(chunk);
    if (!pass->visitor->state || chunk->offset + chunk->header.size > pass->reader->file_size)
        return;
    *held += size;
    if (*held > STATE_BYTES_MAX) {
        reader_damage(pass,
                      "the state at byte %" PRIu64 " is left out: the file has more than "
                      "1 GiB of it",
                      chunk->offset);
        return;
    }
    chunk->state = memory_zeroed(size, 1);
    reader_fetch(pass->reader, chunk->offset + sizeof chunk->header, chunk->state, size);
}

static void take_snapshots(struct reader_pass *pass) {
    uint64_t state_bytes = 0;
    array_each (chunk, &pass->chunks) {
        if (chunk->header.kind == FORMAT_CHUNK_TABLE)
            reader_snapshot_table(pass, chunk);
        else if (chunk->header.kind == FORMAT_CHUNK_STATE)
            snapshot_state(pass, chunk, &state_bytes);
    }
}

/* Finds the log chunks that were added since the last search, and reads the current length of each
 * log chunk. The lengths are read after the search, so any chunk that has a successor is
 * complete. */
static void catch_up(struct reader_pass *pass, bool stream_0_only) {
    size_t known = pass->chunks.count, kept = 0;
    reader_refresh(pass->reader);
    reader_find_chunks(pass);
    for (size_t i = 0; i < pass->chunks.count; i++) {
        struct reader_chunk chunk = pass->chunks.items[i];
        bool wanted =
            chunk.header.kind == FORMAT_CHUNK_LOG && !(stream_0_only && chunk.header.stream);
        struct format_chunk now;
        if (wanted && reader_fetch(pass->reader, chunk.offset, &now, sizeof now) == sizeof now) {
            chunk.header.used = now.used;
            chunk.header.seal = now.seal;
        }
        if (wanted || i < known)
            pass->chunks.items[kept++] = chunk;
    }
    pass->chunks.count = kept;
}

static void deliver(struct reader_pass *pass) {
    const struct format_visitor *visitor = pass->visitor;
    array_each (chunk, &pass->chunks) {
        if (visitor->chunk)
            visitor->chunk(visitor->context, chunk->offset, &chunk->header);
        if (chunk->header.kind == FORMAT_CHUNK_LOG)
            reader_deliver_log(pass, chunk);
        else if (chunk->header.kind == FORMAT_CHUNK_TRACE && visitor->trace)
            reader_deliver_trace(pass, chunk);
    }
    reader_deliver_tables(pass);
    array_each (chunk, &pass->chunks)
        if (chunk->state)
            visitor->state(visitor->context, &chunk->header, chunk->state, payload_size(chunk));
}

/* Reports damage to the file as a whole. These messages are exempt from the limit of
 * DAMAGES_TOLD. */
static void report_on_file(struct reader_pass *pass) {
    const struct format_reader *reader = pass->reader;
    uint64_t untold = pass->damages > DAMAGES_TOLD ? pass->damages - DAMAGES_TOLD : 0;
    uint64_t size =
        reader->summary.status.size > pass->next ? reader->summary.status.size : pass->next;
    pass->damages = 0;
    if (untold)
        reader_damage(pass, "%" PRIu64 " more places are damaged", untold);
    if (reader->status_lost)
        reader_damage(pass, "the status in the header is damaged: the rank and the ending are "
                            "unknown, and data that the program cleared may be counted");
    if (reader->read_error)
        reader_damage(pass, "part of the file cannot be read: %s", strerror(reader->read_error));
    else if (reader->file_size < size)
        reader_damage(pass,
                      "the file is truncated: it has %" PRIu64 " of its %" PRIu64
                      " bytes, and what the rest held is missing",
                      reader->file_size, size);
    else if (pass->next < size)
        reader_damage(pass,
                      "bytes %" PRIu64 " to %" PRIu64 " are damaged: they are zeros, where "
                      "the process wrote data",
                      pass->next, size);
}

/* A large job has many small files, and one read of each costs much less than one of each chunk. */
static void copy_if_small(struct format_reader *reader) {
    if (reader_may_grow(reader) || reader->read_error || reader->file_size > COPY_BYTES_MAX)
        return;
    uint8_t *copy = memory_resize(NULL, reader->file_size, 1);
    if (reader_fetch(reader, 0, copy, reader->file_size) == reader->file_size)
        reader->copy = copy;
    else
        free(copy);
    reader->read_error = 0;
}

void format_read(struct format_reader *reader, const struct format_visitor *visitor) {
    struct reader_pass pass = {.reader = reader, .visitor = visitor, .next = reader->header->size};
    reader->read_error = 0;
    if (!reader->copy) {
        reader_refresh(reader);
        copy_if_small(reader);
    }
    bool may_grow = reader_may_grow(reader);
    reader_find_chunks(&pass);
    take_snapshots(&pass);
    if (may_grow) {
        /* Whatever is referred to must be read later than what refers to it. The tables refer to
         * frames in the logs, and the logs to objects and caliper points in stream 0. */
        catch_up(&pass, false);
        catch_up(&pass, true);
    }
    deliver(&pass);
    report_on_file(&pass);

    array_each (chunk, &pass.chunks)
        free(chunk->state);
    array_free(&pass.chunks);
    array_free(&pass.tables);
    array_free(&pass.rows);
    map_free(&pass.table_keys);
    free(pass.buffer);
}
