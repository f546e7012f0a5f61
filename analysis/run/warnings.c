#include "analysis/run/warnings.h"

#include "common/text.h"

/* Returns the list of the sentence's subjects, and frees the sentence. */
static subject_array *add(struct warnings *warnings, char *sentence) {
    size_t index = warnings->last = map_add(&warnings->sentences, sentence, strlen(sentence), NULL);
    free(sentence);
    return array_entry(&warnings->subjects, index);
}

void warnings_add(struct warnings *warnings, const char *format, ...) {
    add(warnings, TEXT_OF_ARGUMENTS(format));
}

void warnings_about(struct warnings *warnings, struct subject subject, const char *format, ...) {
    subject_array *subjects = add(warnings, TEXT_OF_ARGUMENTS(format));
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
    array_each (subjects, &warnings->subjects)
        array_free(subjects);
    array_free(&warnings->subjects);
    array_free(&warnings->minor);
    map_free(&warnings->sentences);
}
