/* Finds out, before the program starts, whether its files can be written. */
#ifndef SSRUN_OUTPUT_H
#define SSRUN_OUTPUT_H

#include "common/error.h"

#include <limits.h>

/* Gives the absolute path of `folder` ("" for the current one), having made it if `create` says so.
 * False, with the cause, if no file could be started there. */
bool output_prepare(const char *folder, bool create, char absolute[PATH_MAX], struct error *error);

#endif
