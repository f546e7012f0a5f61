/* Collects the warnings that a report prints about its own figures. The same sentence about many
 * ranks or files becomes one warning. A zeroed list is empty. */
#ifndef ANALYSIS_RUN_WARNINGS_H
#define ANALYSIS_RUN_WARNINGS_H

#include "analysis/run/subjects.h"
#include "common/map.h"

struct warnings {
    struct map sentences;
    ARRAY(subject_array) subjects;
    ARRAY(bool) minor;
    size_t last; /* the index of the warning that was added last */
};

void warnings_add(struct warnings *warnings, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The subject's file name must outlive the list. */
void warnings_about(struct warnings *warnings, struct subject subject, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Marks the warning that was added last as minor: it changes no figure of the program's, or the
 * summary says the same. A report prints those at its end. */
static inline void warnings_set_minor(struct warnings *warnings) {
    if (warnings->minor.count <= warnings->last)
        array_extend(&warnings->minor, warnings->last + 1 - warnings->minor.count);
    warnings->minor.items[warnings->last] = true;
}

#define warnings_note(warnings, ...)                                                               \
    (warnings_add(warnings, __VA_ARGS__), warnings_set_minor(warnings))

static inline bool warnings_is_minor(const struct warnings *warnings, size_t index) {
    return index < warnings->minor.count && warnings->minor.items[index];
}

static inline size_t warnings_count(const struct warnings *warnings) {
    return warnings->subjects.count;
}

/* Returns "SUBJECTS: sentence", not escaped. The caller frees it. */
char *warnings_text(const struct warnings *warnings, size_t index);
void warnings_free(struct warnings *warnings);

#endif
