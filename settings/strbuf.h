/* Builds text in a fixed buffer, without stdio. What does not fit is dropped, and the text is
 * always terminated. Async-signal-safe. */
#ifndef SETTINGS_STRBUF_H
#define SETTINGS_STRBUF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct strbuf {
    char *text; /* the caller's buffer */
    size_t capacity, length;
};

struct strbuf strbuf_in(char *buffer, size_t capacity);

/* Adds the strings. It always returns false, so that a parser can add its error message and fail in
 * one statement. */
#define strbuf_add(out, ...) strbuf_add_parts(out, (const char *const[]){__VA_ARGS__, NULL})
bool strbuf_add_parts(struct strbuf *out, const char *const *parts);

void strbuf_add_number(struct strbuf *out, uint64_t number, unsigned base);

/* Adds text that the user supplied. It is escaped, and shortened so that it leaves room for the
 * rest of a message. */
void strbuf_add_untrusted(struct strbuf *out, const char *data, size_t size);

#endif
