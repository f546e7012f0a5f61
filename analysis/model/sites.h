/* Finds the program's own line behind a measured call. A user who wrote `fprintf` or `push_back`
 * wants that line, and not the line in the library that went on to call `write` or `malloc`. */
#ifndef ANALYSIS_MODEL_SITES_H
#define ANALYSIS_MODEL_SITES_H

#include "analysis/model/stacks.h"

/* Returns the stack without its innermost frames in the C, C++ and Fortran libraries. If it has no
 * other frames, returns it unchanged. */
uint32_t sites_trim(const struct stacks *stacks, uint32_t node);

#endif
