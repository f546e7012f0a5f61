/* Finds the runtime in ssrun's installation, and makes the loader preload it into the program. */
#ifndef SSRUN_PRELOAD_H
#define SSRUN_PRELOAD_H

#include "common/error.h"
#include "settings/settings.h"

/* Finds the folder of the libraries. Returns false if ssrun cannot find its own path, or if the
 * libraries are missing. */
bool preload_find(char libraries[PATH_MAX], struct error *error);

/* Whether the module was built. If not, the error names the package to install. */
bool preload_has_module(const char *libraries, enum module_id module, struct error *error);

/* Sets LD_PRELOAD, and the option that lets a program with AddressSanitizer start under it. */
bool preload_apply(const char *libraries, const struct settings *settings, struct error *error);

/* Adds the folder of the module `ssrt` to PYTHONPATH. */
void preload_offer_python_module(const char *libraries);

#endif
