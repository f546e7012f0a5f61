/* Builds a string piece by piece, for the commands. A zeroed text is empty. */
#ifndef COMMON_TEXT_H
#define COMMON_TEXT_H

#include "common/array.h"

#include <stdarg.h>

struct text {
    ARRAY(char) bytes; /* terminated, once anything was added; the terminator is not counted */
};

void text_add(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_add_list(struct text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Hands the string to the caller, who frees it, and leaves the text empty. */
MEMORY_RESULT char *text_take(struct text *text);

/* In a function that takes `format, ...`, gives the formatted string. The caller frees it. */
#define TEXT_OF_ARGUMENTS(format)                                                                  \
    ({                                                                                             \
        struct text text_ = {0};                                                                   \
        va_list arguments_;                                                                        \
        va_start(arguments_, format);                                                              \
        text_add_list(&text_, format, arguments_);                                                 \
        va_end(arguments_);                                                                        \
        text_take(&text_);                                                                         \
    })

#endif
