/* Says briefly whom a statement is about: "ranks 0-510,512-1023". */
#ifndef ANALYSIS_RUN_SUBJECTS_H
#define ANALYSIS_RUN_SUBJECTS_H

#include "common/array.h"

/* A rank, or with a rank of -1, a file. `file` is borrowed. */
struct subject {
    int rank;
    const char *file;
};

typedef ARRAY(struct subject) subject_array;

/* Sorts the subjects, and counts those that would make the text too long. The caller frees it. */
char *subjects_text(subject_array *subjects);

#endif
