/* Runs another program for its output, or a function in a process of its own, before ssrun execs
 * the user's. */
#ifndef SSRUN_HELPER_H
#define SSRUN_HELPER_H

#include "common/array.h"
#include "common/error.h"

typedef ARRAY(char *) word_list;

/* Adds the lines of the command's stdout to `lines`, and with `with_errors` those of its stderr.
 * The caller frees them. The command runs without the _SPEEDSHOP_ variables. */
bool helper_run(char *const *command, bool with_errors, word_list *lines, struct error *error);

/* Runs the function in a process that has its own session, and that the program cannot wait for. */
bool helper_detach(void (*function)(const void *), const void *argument);

#endif
