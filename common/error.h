/* The commands' one error type. An error is a sentence, and each caller that passes the failure on
 * may put its own context in front. */
#ifndef COMMON_ERROR_H
#define COMMON_ERROR_H

#include <stdbool.h>

struct error {
    char text[2048];
};

/* This and error_wrap() return false, so that a function can end with `return error_set(...)`. */
bool error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Makes the text "CONTEXT: text". */
bool error_wrap(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Flushes standard output. Fails if anything that was printed there is lost. */
bool error_check_output(struct error *error);

#endif
