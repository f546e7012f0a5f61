/* Finds the program as a shell would, tells whether it can be measured, and becomes it. */
#ifndef SSRUN_PROGRAM_H
#define SSRUN_PROGRAM_H

#include "common/error.h"

enum { STATUS_OWN_ERROR = 125, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

/* The path, which the caller frees; or NULL, with the exit status and the cause. */
char *program_find(const char *name, int *status, struct error *error);

/* False if the loader would not preload the runtime into it, or into a script's interpreter. */
bool program_measurable(const char *path, struct error *error);

/* Returns only on failure, with the exit status. `name` stands for words[0] unless it is NULL. */
int program_exec(const char *path, const char *name, char *const *words, struct error *error);

#endif
