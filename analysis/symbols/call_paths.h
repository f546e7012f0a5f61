/* Finds what a return address hides: the tail calls that followed the call, and the lines around a
 * call that gfortran gave no line of its own. */
#ifndef ANALYSIS_SYMBOLS_CALL_PATHS_H
#define ANALYSIS_SYMBOLS_CALL_PATHS_H

#include "analysis/symbols/object.h"

/* Passes each path of a call to the visitor. `address` is the last byte of the call instruction.
 * object_load() must have been called. */
void call_paths_find(struct object *object, uint64_t address, const struct path_visitor *visitor);

#endif
