/* Encodes and decodes unsigned LEB128 numbers, which have seven bits in each byte, low bits first.
 * Async-signal-safe. */
#ifndef FORMAT_VARINT_H
#define FORMAT_VARINT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FORMAT_VARINT_MAX = 10 };

static inline size_t format_varint_size(uint64_t value) {
    return (size_t)(70 - __builtin_clzll(value | 1)) / 7;
}

/* Returns the end of what it wrote. */
static inline uint8_t *format_varint_put(uint8_t *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

/* Decodes a number and advances *at. Returns false if the number runs past `end` or has more than
 * 64 bits. */
static inline bool format_varint_get(const uint8_t **at, const uint8_t *end, uint64_t *value) {
    uint64_t sum = 0;
    for (unsigned shift = 0; *at < end; shift += 7) {
        uint64_t byte = *(*at)++;
        if (shift == 63 && byte > 1)
            return false;
        sum |= (byte & 0x7f) << shift;
        if (byte < 0x80) {
            *value = sum;
            return true;
        }
    }
    return false;
}

#endif
