/* The runtime's lines on stderr. Async-signal-safe. */
#ifndef LIBSSRT_BASE_MESSAGE_H
#define LIBSSRT_BASE_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>

enum message_level {
    MESSAGE_FATAL,   /* data is lost */
    MESSAGE_WARNING, /* unless _SPEEDSHOP_SILENT */
    MESSAGE_DETAIL,  /* with _SPEEDSHOP_VERBOSE */
};

/* Notes which file stderr is: nothing is written once the program has put another in its place. */
void message_start(enum message_level most);

/* Writes the parts, joined, as one line. */
#define message(level, ...) message_parts(level, (const char *const[]){__VA_ARGS__, NULL})
void message_parts(enum message_level level, const char *const *parts);

/* strerror for a signal handler. The text may last only until the next call. */
const char *message_cause(int error);

#endif
