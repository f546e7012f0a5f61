/* A file that a command writes for its user. It appears whole or not at all, and never in place of
 * an experiment file or a program. A pipe, a device and "-" (stdout) are written directly.
 * One may be open at a time.
 *
 *     struct output_file file;
 *     if (!output_file_open(&file, path, error))
 *         return false;
 *     print(file.out);
 *     return output_file_commit(&file, error);
 *
 * Errors name the file. */
#ifndef COMMON_OUTPUT_FILE_H
#define COMMON_OUTPUT_FILE_H

#include "common/error.h"

#include <stdio.h>

struct output_file {
    FILE *out;
    const char *path;         /* borrowed */
    char *target, *temporary; /* NULL if it is written directly */
};

/* Whether `path` may be written, to fail before long work. Opening checks it again. */
bool output_file_check(const char *path, struct error *error);
bool output_file_open(struct output_file *file, const char *path, struct error *error);

/* Either closes the file. Unless the commit succeeds, what was at the path stays as it was. */
bool output_file_commit(struct output_file *file, struct error *error);
void output_file_discard(struct output_file *file);

#endif
