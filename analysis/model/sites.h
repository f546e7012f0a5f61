/* The program's own lines behind measured calls. A user who wrote `fprintf` or `push_back` wants
 * that line, not the one in the library that went on to call `write` or `malloc`. */
#ifndef ANALYSIS_MODEL_SITES_H
#define ANALYSIS_MODEL_SITES_H

#include "analysis/model/stacks.h"

/* The stack without its innermost frames in the C, C++ and Fortran libraries; all of it if nothing
 * else is on it. */
uint32_t sites_trim(const struct stacks *stacks, uint32_t node);

#endif
