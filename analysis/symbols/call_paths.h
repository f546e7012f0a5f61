/* Finds what a return address hides: the tail calls that followed the call, and the lines around a
 * call that gfortran gave no line of its own. */
#ifndef ANALYSIS_SYMBOLS_CALL_PATHS_H
#define ANALYSIS_SYMBOLS_CALL_PATHS_H

#include "analysis/symbols/object.h"

/* `address` is the last byte of a call in an object that is loaded. */
void call_paths_find(struct object *object, uint64_t address, const struct path_visitor *visitor);

#endif
