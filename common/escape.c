#include "common/escape.h"

#include <stdbool.h>
#include <string.h>

enum { PIECE_MAX = 6 };

size_t escape_decode(const char *data, size_t size, uint32_t *code) {
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)data;
    if (!size)
        return 0;
    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > size)
        return 0;
    *code &= 0x7fu >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < lowest[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

/* True for C1 controls, line separators, and the characters that change the direction of text. */
static bool disturbs_line(uint32_t code) {
    return (code >= 0x80 && code <= 0x9f) || code == 0x61c || code == 0x200e || code == 0x200f ||
           (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

static size_t put_escape(char *piece, char letter, uint32_t value, size_t digits) {
    piece[0] = '\\';
    piece[1] = letter;
    for (size_t i = digits; i > 0; i--, value >>= 4)
        piece[1 + i] = "0123456789abcdef"[value & 15];
    return 2 + digits;
}

/* Writes the next character or its escape to `piece`, and returns the length written. */
static size_t next_piece(char *piece, const char *data, size_t size, size_t *taken) {
    uint32_t code;
    size_t length = escape_decode(data, size, &code);
    *taken = length ? length : 1;
    if (length && code >= '\t' && code <= '\r' && code != '\v' && code != '\f')
        return put_escape(piece, "tn  r"[code - '\t'], 0, 0);
    if (!length || code < ' ' || code == 0x7f)
        return put_escape(piece, 'x', (uint8_t)*data, 2);
    if (disturbs_line(code))
        return put_escape(piece, 'u', code, 4);
    memcpy(piece, data, length);
    return length;
}

size_t escape_into(char *out, size_t capacity, const char *data, size_t size) {
    size_t total = 0, written = 0;
    for (size_t at = 0, taken; at < size; at += taken) {
        char piece[PIECE_MAX];
        size_t length = next_piece(piece, data + at, size - at, &taken);
        total += length;
        if (total < capacity) {
            memcpy(out + written, piece, length);
            written = total;
        }
    }
    if (capacity)
        out[written] = '\0';
    return total;
}
