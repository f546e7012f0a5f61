/* Writes the runtime's messages to stderr. Async-signal-safe. */
#ifndef LIBSSRT_BASE_MESSAGE_H
#define LIBSSRT_BASE_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>

enum message_level {
    MESSAGE_FATAL,   /* data is lost; always shown */
    MESSAGE_WARNING, /* shown unless _SPEEDSHOP_SILENT is set */
    MESSAGE_DETAIL,  /* shown if _SPEEDSHOP_VERBOSE is set */
};

/* Sets the last level to show, and notes which file stderr is. If the program later puts another
 * file in its place, no more messages are written. */
void message_start(enum message_level most);

/* Joins the strings and writes them as one line. */
#define message(level, ...) message_parts(level, (const char *const[]){__VA_ARGS__, NULL})
void message_parts(enum message_level level, const char *const *parts);

/* Does what strerror does, but is safe in a signal handler. The next call may overwrite the
 * text. */
const char *message_cause(int error);

#endif
