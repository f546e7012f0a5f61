/* The commands' one error type: a sentence that each failing level puts its context in front of. */
#ifndef COMMON_ERROR_H
#define COMMON_ERROR_H

#include <stdbool.h>

struct error {
    char text[2048];
};

/* Both return false, so that a failing function can end with `return error_set(...)`. */
bool error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Makes the text "CONTEXT: text". */
bool error_wrap(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Flushes standard output. False if anything that was printed there is lost. */
bool error_check_output(struct error *error);

#endif
