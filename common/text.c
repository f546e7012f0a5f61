#include "common/text.h"

#include <stdio.h>

void text_add_list(struct text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t size = length < 0 ? 1 : (size_t)length + 1;
    vsnprintf(array_extend(&text->bytes, size), size, format, arguments);
    text->bytes.count--;
}

void text_add(struct text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_add_list(text, format, arguments);
    va_end(arguments);
}

char *text_take(struct text *text) {
    char *string = text->bytes.items ? text->bytes.items : memory_text("", 0);
    *text = (struct text){0};
    return string;
}
