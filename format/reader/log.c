/* Checks a log or trace chunk and delivers its records or events. */
#include "format/checksum.h"
#include "format/reader/private.h"
#include "format/varint.h"

#include <inttypes.h>

bool reader_parse_record(const uint8_t *bytes, size_t available, struct format_record *record) {
    const uint8_t *at = bytes, *end = bytes + available;
    uint64_t length;
    if (!format_varint_get(&at, end, &record->type) || !record->type ||
        !format_varint_get(&at, end, &length) || length > (uint64_t)(end - at))
        return false;
    record->bytes = bytes;
    record->size = (size_t)(at - bytes) + length;
    return !format_record_shape(record->type) ||
           format_record_decode((enum format_record_type)record->type, at, length, &record->fields);
}

static bool makes_sense(const struct format_record *record) {
    if (record->type == FORMAT_RECORD_FRAME)
        return record->fields.frame.caller < record->fields.frame.id;
    if (record->type == FORMAT_RECORD_PYTHON_FRAME)
        return record->fields.python_frame.caller < record->fields.python_frame.id;
    return record->type != FORMAT_RECORD_ROWS || reader_rows_valid(&record->fields.rows);
}

/* Returns how many bytes held good records. */
static size_t deliver_records(struct reader_pass *pass, const struct reader_chunk *chunk,
                              const uint8_t *bytes, size_t size) {
    const struct format_visitor *visitor = pass->visitor;
    struct format_record record = {.stream = chunk->header.stream};
    size_t at = 0;
    for (; reader_parse_record(bytes + at, size - at, &record) && makes_sense(&record);
         at += record.size) {
        record.offset = chunk->offset + sizeof chunk->header + at;
        if (visitor->record)
            visitor->record(visitor->context, &record);
        if (record.type == FORMAT_RECORD_ROWS)
            reader_deliver_rows(pass, &record);
    }
    return at;
}

/* Returns how many bytes held good events. */
static size_t deliver_events(struct reader_pass *pass, const struct reader_chunk *chunk,
                             const uint8_t *bytes, size_t size) {
    const struct format_visitor *visitor = pass->visitor;
    struct format_trace_part part = {bytes,
                                     size,
                                     chunk->offset + sizeof chunk->header,
                                     chunk->header.stream,
                                     size >= chunk->header.used,
                                     chunk->header.type};
    return visitor->trace(visitor->context, &part);
}

struct contents {
    const char *whole, *part;
    size_t (*deliver)(struct reader_pass *, const struct reader_chunk *, const uint8_t *, size_t);
};

static void deliver_checked(struct reader_pass *pass, const struct reader_chunk *chunk,
                            struct contents contents) {
    const struct format_chunk *header = &chunk->header;
    size_t room = header->size - sizeof *header, sealed = header->seal >> 32, used = header->used;
    if (used > room || sealed > room || (used < sealed && !reader_may_grow(pass->reader))) {
        reader_damage(pass,
                      "the %s at byte %" PRIu64 " has a damaged length; only what its "
                      "checksum vouches for is read",
                      contents.whole, chunk->offset);
        used = sealed = sealed <= room ? sealed : 0;
    } else if (used < sealed) {
        used = sealed; /* it was sealed between the reads of the two fields */
    }
    if (!used)
        return;

    size_t size = used;
    const uint8_t *bytes = reader_load(pass, chunk->offset + sizeof *header, &size);
    if (sealed <= size && format_crc32(0, bytes, sealed) != (uint32_t)header->seal) {
        reader_damage(pass,
                      "the %s at byte %" PRIu64 " is damaged and left out: its %zu bytes "
                      "fail their checksum",
                      contents.whole, chunk->offset, used);
        return;
    }
    size_t good = contents.deliver(pass, chunk, bytes, size);
    /* A log that is cut off by the end of the file is reported later, as a truncated file. */
    if (good < size && size == used)
        reader_damage(pass,
                      "the %s at byte %" PRIu64 " is damaged; the last %zu bytes of its "
                      "%s are left out",
                      contents.part, chunk->offset + sizeof *header + good, size - good,
                      contents.whole);
}

void reader_deliver_log(struct reader_pass *pass, const struct reader_chunk *chunk) {
    deliver_checked(pass, chunk, (struct contents){"log", "record", deliver_records});
}

void reader_deliver_trace(struct reader_pass *pass, const struct reader_chunk *chunk) {
    deliver_checked(pass, chunk, (struct contents){"trace", "event", deliver_events});
}
