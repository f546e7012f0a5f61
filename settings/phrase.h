/* Builds text in a fixed buffer, without stdio. What does not fit is dropped, and the text is
 * always terminated. Async-signal-safe. */
#ifndef SETTINGS_PHRASE_H
#define SETTINGS_PHRASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct phrase {
    char *text; /* the caller's buffer */
    size_t capacity, length;
};

struct phrase phrase_in(char *buffer, size_t capacity);

/* Adds the strings. Returns false, so that a failing parser can end with it. */
#define phrase_add(phrase, ...) phrase_add_parts(phrase, (const char *const[]){__VA_ARGS__, NULL})
bool phrase_add_parts(struct phrase *phrase, const char *const *parts);

void phrase_add_number(struct phrase *phrase, uint64_t number, unsigned base);

/* Adds the user's text, escaped, and shortened if it would crowd out the rest of a message. */
void phrase_add_untrusted(struct phrase *phrase, const char *data, size_t size);

#endif
