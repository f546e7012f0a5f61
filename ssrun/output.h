/* Finds out, before the program starts, whether its files can be written. */
#ifndef SSRUN_OUTPUT_H
#define SSRUN_OUTPUT_H

#include "common/error.h"

#include <limits.h>

/* Writes the absolute path of `folder` ("" for the current one) to `absolute`, and first makes the
 * folder if `create` is set. Returns false if no file could be created there. */
bool output_prepare(const char *folder, bool create, char absolute[PATH_MAX], struct error *error);

/* Returns the path of this host's folder in `folder`, for -spread. The caller frees it. */
char *output_host_folder(const char *folder);

#endif
