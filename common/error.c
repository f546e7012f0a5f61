#include "common/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool error_set(struct error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return false;
}

bool error_wrap(struct error *error, const char *format, ...) {
    struct error context, cause = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context.text, sizeof context.text, format, arguments);
    va_end(arguments);
    return error_set(error, "%s: %s", context.text, cause.text);
}

bool error_check_output(struct error *error) {
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           error_set(error, "cannot write the output: %s", strerror(errno));
}
