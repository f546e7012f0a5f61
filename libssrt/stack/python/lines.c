#include "libssrt/stack/python/lines.h"

#include "libssrt/stack/python/layout.h"

static uint32_t signed_byte(uint32_t byte) {
    return byte < 0x80 ? byte : byte - 0x100;
}

/* 3.9: pairs of a distance in bytes, and the change of line that takes effect there. */
static struct line find_in_steps(const uint8_t *table, size_t size, size_t offset) {
    struct line line = {0};
    for (size_t start = 0; line.used + 2 <= size;) {
        const uint8_t *pair = table + line.used;
        line.used += 2;
        if ((start += pair[0]) > offset)
            break;
        line.delta += signed_byte(pair[1]);
    }
    return line;
}

/* 3.10: pairs of a length in bytes, and the change of line for those bytes. */
static struct line find_in_ranges(const uint8_t *table, size_t size, size_t offset) {
    enum { NO_LINE = 0x80 };
    struct line line = {0};
    for (size_t end = 0; end <= offset && line.used + 2 <= size; line.used += 2) {
        const uint8_t *pair = table + line.used;
        end += pair[0];
        line.delta += pair[1] == NO_LINE ? 0 : signed_byte(pair[1]);
    }
    return line;
}

/* Six bits in each byte, lowest first. The lowest bit of the result is its sign. */
static uint32_t signed_number(const uint8_t *at, const uint8_t *end) {
    enum { BITS = 6, MORE = 1 << BITS };
    uint32_t value = 0;
    for (unsigned shift = 0; at < end && shift < 32; shift += BITS) {
        value |= (uint32_t)(*at & (MORE - 1)) << shift;
        if (!(*at++ & MORE))
            break;
    }
    return value & 1 ? -(value >> 1) : value >> 1;
}

/* From 3.11: only an entry's first byte has the top bit set. It has a form in the next four bits,
 * and the number of instructions, less one, in the last three. */
static struct line find_in_locations(const uint8_t *table, size_t size, size_t offset) {
    enum { STARTS_ENTRY = 0x80, SAME_LINE = 10, NO_COLUMNS = 13, LONG = 14 };
    struct line line = {0};
    for (size_t end = 0; end <= offset && line.used < size;) {
        unsigned first = table[line.used++], form = first >> 3 & 0xf;
        end += (size_t)CODE_UNIT * ((first & 7) + 1);
        if (form == NO_COLUMNS || form == LONG)
            line.delta += signed_number(table + line.used, table + size);
        else if (form > SAME_LINE && form < NO_COLUMNS)
            line.delta += form - SAME_LINE;
        while (line.used < size && !(table[line.used] & STARTS_ENTRY))
            line.used++;
    }
    return line;
}

struct line lines_find(unsigned minor, const uint8_t *table, size_t size, size_t offset) {
    return minor == 9    ? find_in_steps(table, size, offset)
           : minor == 10 ? find_in_ranges(table, size, offset)
                         : find_in_locations(table, size, offset);
}
