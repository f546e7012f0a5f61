/* Names the ranks or files that a message is about, briefly: "ranks 0-510,512-1023". */
#ifndef ANALYSIS_RUN_SUBJECTS_H
#define ANALYSIS_RUN_SUBJECTS_H

#include "common/array.h"

/* A rank or, if `rank` is -1, a file. `file` is borrowed. */
struct subject {
    int rank;
    const char *file;
};

typedef ARRAY(struct subject) subject_array;

/* Sorts the subjects, drops repeats, and returns a text that names them. If there are too many, the
 * text ends with "and N more". The caller frees it. */
char *subjects_text(subject_array *subjects);

#endif
