#include "analysis/warnings.h"

#include "common/text.h"

static subject_array *add(struct warnings *warnings, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

static subject_array *add(struct warnings *warnings, const char *format, va_list arguments) {
    struct text text = {0};
    text_add_list(&text, format, arguments);
    bool added;
    size_t index = map_add(&warnings->sentences, text.bytes.items, text.bytes.count, &added);
    free(text_take(&text));
    return added ? array_extend(&warnings->subjects, 1) : &warnings->subjects.items[index];
}

void warnings_add(struct warnings *warnings, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add(warnings, format, arguments);
    va_end(arguments);
}

void warnings_about(struct warnings *warnings, struct subject subject, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    subject_array *subjects = add(warnings, format, arguments);
    va_end(arguments);
    array_push(subjects, subject);
}

char *warnings_text(const struct warnings *warnings, size_t index) {
    char *subjects = subjects_text(&warnings->subjects.items[index]);
    char *text = memory_printf("%s%s%s", subjects, *subjects ? ": " : "",
                               (const char *)map_key(&warnings->sentences, index));
    free(subjects);
    return text;
}

void warnings_free(struct warnings *warnings) {
    array_each(subjects, &warnings->subjects)
        array_free(subjects);
    array_free(&warnings->subjects);
    map_free(&warnings->sentences);
}
