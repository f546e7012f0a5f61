/* Builds text in a fixed buffer without stdio. Async-signal-safe. A module that uses it compiles
 * base/text.c in. */
#ifndef LIBSSRT_SDK_TEXT_H
#define LIBSSRT_SDK_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The text always ends with a zero byte, and what does not fit is cut off. The caller owns the
 * buffer. */
struct text {
    char *data;
    size_t size, capacity;
};

#define TEXT_IN(buffer) ((buffer)[0] = '\0', (struct text){buffer, 0, sizeof(buffer)})

void text_add_some(struct text *text, const char *string, size_t most);
void text_add(struct text *text, const char *string);

/* Adds a number in decimal, with leading zeros up to `width` digits. */
void text_add_number(struct text *text, uint64_t number, unsigned width);

/* Returns the decimal number that `string` starts with, or 0. */
uint64_t text_number(const char *string);

bool text_starts_with(const char *string, const char *start);

/* Returns the part of the path after its last slash. */
const char *text_base_name(const char *path);

#endif
