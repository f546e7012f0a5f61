#include "format/records.h"

#include "format/varint.h"

#include <string.h>

// clang-format off
#define FIELD(name, kind, varies) {#name, offsetof(record, name), FORMAT_FIELD_##kind, varies},
#define N(name) FIELD(name, NUMBER, false)
#define V(name) FIELD(name, NUMBER, true)
#define T(name) FIELD(name, TEXT, false)
#define U(name) FIELD(name, TEXT, true)
#define B(name) FIELD(name, BYTES, true)
#define SHAPE(number, NAME, name)                                                                  \
    case number: {                                                                                 \
        typedef struct format_##name##_record record;                                              \
        static const struct format_field fields[] = {FORMAT_FIELDS_##name(N, V, T, U, B)};         \
        static const struct format_record_shape shape = {                                          \
            #name, fields, sizeof fields / sizeof *fields};                                        \
        return &shape;                                                                             \
    }
// clang-format on

const struct format_record_shape *format_record_shape(uint64_t type) {
    switch (type) {
        FORMAT_RECORDS(SHAPE)
    default:
        return NULL;
    }
}

static size_t payload_size(const struct format_record_shape *shape, const void *fields) {
    size_t size = 0;
    for (size_t i = 0; i < shape->count; i++) {
        const void *field = (const char *)fields + shape->fields[i].offset;
        if (shape->fields[i].kind == FORMAT_FIELD_NUMBER) {
            size += format_varint_size(*(const uint64_t *)field);
        } else {
            const struct format_text *text = field;
            size += format_varint_size(text->size) + text->size;
        }
    }
    return size;
}

size_t format_record_size(enum format_record_type type, const void *fields) {
    size_t size = payload_size(format_record_shape(type), fields);
    return format_varint_size(type) + format_varint_size(size) + size;
}

uint8_t *format_record_encode(uint8_t *out, enum format_record_type type, const void *fields) {
    const struct format_record_shape *shape = format_record_shape(type);
    out = format_varint_put(out, type);
    out = format_varint_put(out, payload_size(shape, fields));
    for (size_t i = 0; i < shape->count; i++) {
        const void *field = (const char *)fields + shape->fields[i].offset;
        if (shape->fields[i].kind == FORMAT_FIELD_NUMBER) {
            out = format_varint_put(out, *(const uint64_t *)field);
        } else {
            const struct format_text *text = field;
            out = format_varint_put(out, text->size);
            if (text->data)
                memcpy(out, text->data, text->size);
            out += text->size;
        }
    }
    return out;
}

bool format_record_decode(enum format_record_type type, const uint8_t *payload, size_t size,
                          union format_fields *out) {
    const struct format_record_shape *shape = format_record_shape(type);
    const uint8_t *end = payload + size;
    for (size_t i = 0; i < shape->count; i++) {
        void *field = (char *)out + shape->fields[i].offset;
        uint64_t number = 0;
        if (payload < end && !format_varint_get(&payload, end, &number))
            return false;
        if (shape->fields[i].kind == FORMAT_FIELD_NUMBER) {
            *(uint64_t *)field = number;
            continue;
        }
        if (number > (uint64_t)(end - payload))
            return false;
        *(struct format_text *)field = (struct format_text){(const char *)payload, number};
        payload += number;
    }
    return true;
}
