/* Finds the script in the command line of a Python interpreter. */
#ifndef ANALYSIS_RUN_SCRIPT_H
#define ANALYSIS_RUN_SCRIPT_H

#include "format/records.h"

/* Returns the script's file name or the module of -m, which the caller frees. Returns NULL if
 * `program` is not Python, or runs no script. Each argument of `command` ends with a zero byte. */
char *script_of(const char *program, struct format_text command);

#endif
