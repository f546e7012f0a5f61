#include "prof/export/pprof_wire.h"

#include "format/varint.h"

enum { WIRE_VARINT = 0, WIRE_SIZED = 2, WIRE_TYPE_BITS = 3 };
enum { GZIP_WINDOW = MAX_WBITS + 16, GZIP_MEMORY = 8, GZIP_STEP = 1 << 16 };

void wire_varint(wire_bytes *bytes, uint64_t value) {
    format_varint_put(array_extend(bytes, format_varint_size(value)), value);
}

void wire_number(wire_bytes *message, unsigned field, uint64_t value) {
    wire_varint(message, field << WIRE_TYPE_BITS | WIRE_VARINT);
    wire_varint(message, value);
}

static void put_sized(wire_bytes *message, unsigned field, const void *data, size_t size) {
    wire_varint(message, field << WIRE_TYPE_BITS | WIRE_SIZED);
    wire_varint(message, size);
    if (size)
        memcpy(array_extend(message, size), data, size);
}

void wire_text(wire_bytes *message, unsigned field, const char *text) {
    put_sized(message, field, text, strlen(text));
}

void wire_nest(wire_bytes *message, unsigned field, wire_bytes *inner) {
    put_sized(message, field, inner->items, inner->count);
    array_free(inner);
}

bool wire_gzip_start(struct wire_gzip *gzip, FILE *out) {
    *gzip = (struct wire_gzip){.out = out};
    return deflateInit2(&gzip->stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY,
                        Z_DEFAULT_STRATEGY) == Z_OK;
}

static void compress_step(struct wire_gzip *gzip, uint8_t *data, size_t size, int flush) {
    uint8_t packed[GZIP_STEP];
    gzip->stream.next_in = data;
    gzip->stream.avail_in = (uInt)size;
    do {
        gzip->stream.next_out = packed;
        gzip->stream.avail_out = sizeof packed;
        deflate(&gzip->stream, flush);
        fwrite(packed, 1, sizeof packed - gzip->stream.avail_out, gzip->out);
    } while (!gzip->stream.avail_out);
}

void wire_gzip_write(struct wire_gzip *gzip, wire_bytes *bytes, bool last) {
    for (size_t at = 0; at < bytes->count; at += GZIP_STEP)
        compress_step(gzip, bytes->items + at,
                      bytes->count - at < GZIP_STEP ? bytes->count - at : GZIP_STEP, Z_NO_FLUSH);
    array_free(bytes);
    if (last) {
        compress_step(gzip, NULL, 0, Z_FINISH);
        deflateEnd(&gzip->stream);
    }
}
