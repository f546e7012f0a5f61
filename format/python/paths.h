/* Tells from its path whose code a Python file or an extension module is. The runtime and the
 * analysis must agree on that, because both look for the user's own line. Async-signal-safe. */
#ifndef FORMAT_PYTHON_PATHS_H
#define FORMAT_PYTHON_PATHS_H

#include <stdbool.h>
#include <string.h>

enum python_owner {
    PYTHON_USER,
    PYTHON_PACKAGE, /* an installed package, or what exec() runs: maybe the user's program */
    PYTHON_LIBRARY, /* the standard library, or a package such as numpy: never a site */
};

/* Takes the part of a path below the folder of the installed packages. */
static inline bool python_package_is_library(const char *below) {
    static const char *const packages[] = {"mpi4py", "numpy",      "scipy", "pandas",
                                           "h5py",   "matplotlib", "cffi",  "ssrt"};
    size_t length = strcspn(below, "/.-");
    for (size_t i = 0; i < sizeof packages / sizeof *packages; i++)
        if (strlen(packages[i]) == length && strncmp(below, packages[i], length) == 0)
            return true;
    return false;
}

static inline enum python_owner python_owner_of(const char *path) {
    static const char *const libraries[] = {"/lib/python3.", "/lib64/python3.", "<frozen ",
                                            "<__array_function__ ", "/ssrt/python/ssrt/"};
    const char *packages = strstr(path, "/site-packages/") ?: strstr(path, "/dist-packages/");
    if (packages)
        return python_package_is_library(strchr(packages + 1, '/') + 1) ? PYTHON_LIBRARY
                                                                        : PYTHON_PACKAGE;
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++)
        if (strstr(path, libraries[i]))
            return PYTHON_LIBRARY;
    return strcmp(path, "<string>") == 0 ? PYTHON_PACKAGE : PYTHON_USER;
}

#endif
