#include "libssrt/sdk/text.h"

#include <string.h>

void text_add_some(struct text *text, const char *string, size_t most) {
    for (size_t i = 0; i < most && string[i] && text->size + 1 < text->capacity; i++)
        text->data[text->size++] = string[i];
    text->data[text->size] = '\0';
}

void text_add(struct text *text, const char *string) {
    text_add_some(text, string, SIZE_MAX);
}

void text_add_number(struct text *text, uint64_t number, unsigned width) {
    char digits[21] = "", *end = digits + 20, *first = end;
    do {
        *--first = (char)('0' + number % 10);
        number /= 10;
    } while (first > digits && (number || end - first < width));
    text_add(text, first);
}

uint64_t text_number(const char *string) {
    uint64_t number = 0;
    for (; *string >= '0' && *string <= '9'; string++)
        number = number * 10 + (uint64_t)(*string - '0');
    return number;
}

bool text_starts_with(const char *string, const char *start) {
    return strncmp(string, start, strlen(start)) == 0;
}

const char *text_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
