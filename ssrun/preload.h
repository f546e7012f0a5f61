/* Finds the runtime beside ssrun, and has the loader put it into the program. */
#ifndef SSRUN_PRELOAD_H
#define SSRUN_PRELOAD_H

#include "common/error.h"
#include "settings/settings.h"

/* The folder of the libraries. False if ssrun cannot tell where it is, or they are not there. */
bool preload_find(char libraries[PATH_MAX], struct error *error);

/* False, naming the package to install, if the build left the module out. */
bool preload_has_module(const char *libraries, enum module_id module, struct error *error);

/* Sets LD_PRELOAD, and what lets a sanitized program start with it. */
bool preload_apply(const char *libraries, const struct settings *settings, struct error *error);

#endif
