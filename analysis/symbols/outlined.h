/* Names outlined functions. A compiler moves the code of an OpenMP region or task into a function
 * of its own, and calls it `solve._omp_fn.0` or the like. Its parent is the function that holds the
 * directive. Reports call it `solve [omp:42]` by the directive's line, or else `solve [omp 0]` by
 * the compiler's number. */
#ifndef ANALYSIS_SYMBOLS_OUTLINED_H
#define ANALYSIS_SYMBOLS_OUTLINED_H

#include "common/names.h"

#include <stdint.h>

/* Returns what the compiler added to the parent's name, or NULL for any other function. clang may
 * leave the parent out, and then this is the whole name. */
const char *outlined_suffix(const char *name);

/* Turns a compiler's name or signature, demangled, into the one for reports. `line` is 0 if it is
 * unknown. Any other name, one without a parent, and NULL are returned as they are. */
const char *outlined_name(struct names *names, const char *name, uint32_t line);

/* Returns the parent's part of a name that outlined_name() made, interned; otherwise NULL. */
const char *outlined_parent(struct names *names, const char *name);

#endif
