/* Shapes the stacks of a Python program. Unless `native` is set, the interpreter's own C frames are
 * left out, so their cost goes to the Python line that they serve. Where there is no such line they
 * are one function, "[python]". The Python frames that carry out an import are "[import]". */
#ifndef ANALYSIS_MODEL_PYTHON_FRAMES_H
#define ANALYSIS_MODEL_PYTHON_FRAMES_H

#include "analysis/model/stacks.h"

/* Whether an object is the interpreter, or a C module of the standard library. */
bool python_is_interpreter(const char *path);

/* Whether a function's name shows that it is the interpreter's. This is for a program that has the
 * interpreter linked in. */
bool python_is_own_function(const struct function *function);

/* These return the stack that `caller` becomes with one more frame: a line of a Python function, or
 * a C frame of the interpreter that is left out. */
uint32_t python_add(struct stacks *stacks, uint32_t caller, const struct file_function *function,
                    uint32_t line);
uint32_t python_hide(struct stacks *stacks, uint32_t caller);

/* Returns the stack up to the user's own line: without the innermost frames in libraries, all that
 * a library such as numpy called, and the import of an installed package. Returns 0 if the stack
 * has no Python frame. */
uint32_t python_site(const struct stacks *stacks, uint32_t node);

/* Whether the stack is starting or ending the interpreter, or importing. What a module of the
 * user's own does while it is imported counts as work. */
bool python_is_starting(const struct stacks *stacks, uint32_t node);

#endif
