/* Writes a file that the user asked for. It appears whole or not at all, and never in place of
 * an experiment file or a program. A pipe, a device and "-" (stdout) are written directly.
 * Only one such file may be open at a time.
 *
 *     struct output_file file;
 *     if (!output_file_open(&file, path, error))
 *         return false;
 *     print(file.out);
 *     return output_file_commit(&file, error);
 *
 * Errors name the file. */
#ifndef ANALYSIS_LAYOUT_OUTPUT_FILE_H
#define ANALYSIS_LAYOUT_OUTPUT_FILE_H

#include "common/error.h"

#include <stdio.h>

struct output_file {
    FILE *out;
    const char *path;         /* borrowed */
    char *target, *temporary; /* NULL if it is written directly */
};

/* Checks that `path` may be written, so that a command can fail before it does long work. Opening
 * checks it again. */
bool output_file_check(const char *path, struct error *error);
bool output_file_open(struct output_file *file, const char *path, struct error *error);

/* Both close the file. Only a successful commit replaces what was at the path. */
bool output_file_commit(struct output_file *file, struct error *error);
void output_file_discard(struct output_file *file);

#endif
