/* Finds the program's own line behind a measured call. A user who wrote `fprintf` or `push_back`
 * wants that line, and not the line in the library that went on to call `write` or `malloc`. */
#ifndef ANALYSIS_MODEL_SITES_H
#define ANALYSIS_MODEL_SITES_H

#include "analysis/model/stacks.h"

/* Whether a function is in the C, C++ or Fortran library. That includes their templates and
 * fortified wrappers, although those are compiled into the program, and the frames that stand for
 * OpenMP's runtime. For a Python function, whether it is in the standard library or a package such
 * as numpy. */
bool sites_is_library(const struct function *function);

/* Whether a function is in libc or the vDSO, through which any code makes its system calls. */
bool sites_is_system(const struct function *function);

/* Whether a function is in an OpenMP runtime. */
bool sites_is_openmp(const struct function *function);

/* Returns the stack without its innermost frames in the C, C++ and Fortran libraries. If it has no
 * other frames, returns it unchanged. A stack with Python frames ends as python_site() says. */
uint32_t sites_trim(const struct stacks *stacks, uint32_t node);

/* Works like stacks_import_id() for the stack of a measured call. The stack then ends where the
 * call was made, even if that function has left it by a tail call. `call` is the name of an MPI
 * call; if it is NULL, the stack is trimmed as by sites_trim(). */
uint32_t sites_import(struct stacks *stacks, struct file_data *data, uint32_t stream, uint64_t id,
                      const char *call);

#endif
