/* In a process that measured OpenMP, the frames of its runtime are left out of the stacks. A stack
 * that ends in them ends in one named frame instead, which tells what the thread was doing. */
#ifndef ANALYSIS_MODEL_OPENMP_FRAMES_H
#define ANALYSIS_MODEL_OPENMP_FRAMES_H

#include "analysis/model/stacks.h"

enum openmp_frame { OPENMP_NONE, OPENMP_RUNTIME, OPENMP_WAIT, OPENMP_IDLE };

/* Which of those named frames a function is. */
enum openmp_frame openmp_frame_of(const struct function *function);

/* Returns the node for such a frame below `caller`. `activity` is an enum format_activity. */
uint32_t openmp_add_frame(struct stacks *stacks, uint32_t caller, unsigned activity);

/* Whether the path is that of an OpenMP runtime, which a package may have renamed. */
bool openmp_is_runtime(const char *path);

/* Whether it is that of the C library or the kernel's code, through which a runtime waits. */
bool openmp_is_system(const char *path);

#endif
