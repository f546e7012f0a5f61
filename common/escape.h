/* Makes untrusted text safe for a terminal, the same way in every locale. Valid UTF-8 stays as it
 * is. Tab, newline and return become \t, \n and \r. Other control characters and invalid bytes
 * become \xNN, and characters that reorder or break a line become \uNNNN. Escaping an escaped text
 * changes nothing. */
#ifndef COMMON_ESCAPE_H
#define COMMON_ESCAPE_H

#include "common/memory.h"

#include <stdint.h>
#include <stdio.h>

/* Decodes the UTF-8 sequence at the start of `data`. Returns its length, or 0 if it is invalid. */
size_t escape_decode(const char *data, size_t size, uint32_t *code);

/* Like snprintf, returns the length of the whole result, and terminates what fits; it never cuts a
 * character or an escape in two. Async-signal-safe. */
size_t escape_into(char *out, size_t capacity, const char *data, size_t size);

/* The caller frees the result. This is inline so that the runtime, which uses the functions above,
 * does not link an allocator. */
MEMORY_RESULT static inline char *escape_text(const char *data, size_t size) {
    size_t capacity = escape_into(NULL, 0, data, size) + 1;
    char *text = memory_zeroed(capacity, 1);
    escape_into(text, capacity, data, size);
    return text;
}

static inline void escape_print(FILE *out, const char *data, size_t size) {
    char *text = escape_text(data, size);
    fputs(text, out);
    __builtin_free(text);
}

#endif
