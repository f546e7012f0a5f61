/* Finds the program as a shell would, checks that it can be measured, and execs it. */
#ifndef SSRUN_PROGRAM_H
#define SSRUN_PROGRAM_H

#include "common/error.h"

enum { STATUS_OWN_ERROR = 125, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

/* Returns the program's path, which the caller frees. On failure it returns NULL, and sets the exit
 * status and the error. */
char *program_find(const char *name, int *status, struct error *error);

/* Returns false if the loader would not preload the runtime into the program, or into a script's
 * interpreter. */
bool program_measurable(const char *path, struct error *error);

/* Returns the path of a dynamically linked program's loader, which the caller frees, or NULL. */
char *program_loader(const char *path);

/* Whether an ELF file has a section of that name. */
bool program_has_section(const char *path, const char *name);

/* Whether the command looks like one that runs Python: a word of it, or the program's #! line, says
 * so. */
bool program_runs_python(const char *path, char *const *words);

/* Execs the program. It returns only on failure, with the exit status. If `name` is not NULL, it
 * replaces words[0]. */
int program_exec(const char *path, const char *name, char *const *words, struct error *error);

#endif
