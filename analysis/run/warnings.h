/* Collects the warnings that a report prints about its own figures. The same sentence about many
 * ranks or files becomes one warning. A zeroed list is empty. */
#ifndef ANALYSIS_RUN_WARNINGS_H
#define ANALYSIS_RUN_WARNINGS_H

#include "analysis/run/subjects.h"
#include "common/map.h"

struct warnings {
    struct map sentences;
    ARRAY(subject_array) subjects;
};

void warnings_add(struct warnings *warnings, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The subject's file name must outlive the list. */
void warnings_about(struct warnings *warnings, struct subject subject, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

static inline size_t warnings_count(const struct warnings *warnings) {
    return warnings->subjects.count;
}

/* Returns "SUBJECTS: sentence", not escaped. The caller frees it. */
char *warnings_text(const struct warnings *warnings, size_t index);
void warnings_free(struct warnings *warnings);

#endif
