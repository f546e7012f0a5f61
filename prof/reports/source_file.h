/* Reads the source files that debug information names. */
#ifndef PROF_REPORTS_SOURCE_FILE_H
#define PROF_REPORTS_SOURCE_FILE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { SOURCE_FILE_LINE_BYTES = 400 };

/* Opens only a regular file; otherwise NULL, with errno set. `changed` is whether it was modified
 * after that time. */
FILE *source_file_open(const char *path, uint64_t started_ns, bool *changed);

/* Reads the next line, with tabs expanded and an overlong end dropped. */
bool source_file_line(FILE *file, char text[SOURCE_FILE_LINE_BYTES]);

#endif
