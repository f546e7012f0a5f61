/* Finds the nearest named callers of a function that has no symbol. A user can do nothing with
 * "libapp.so+0xc20a60", but may well know the function that it was called from.
 *
 * The libraries of the language and of OpenMP do not count as callers, since every stack has
 * them. */
#ifndef ANALYSIS_MODEL_CALLERS_H
#define ANALYSIS_MODEL_CALLERS_H

#include "analysis/model/metric.h"
#include "analysis/model/stacks.h"

/* If a stack ends in an unnamed function, adds its nearest named caller to that function's callers.
 * `weight` is how many events had this stack. */
void callers_note(struct stacks *stacks, uint32_t node, uint64_t weight);

/* Does the same for the stacks that the runtime recorded for a file's MPI sites. Call it after
 * stacks_begin(). */
void callers_import(struct stacks *stacks, const struct file_data *data);

/* Returns the nearest named caller under which an unnamed function has most of its inclusive weight
 * in a metric. Returns NULL if the function has a name, or no named caller. */
const struct function *callers_heaviest(const struct metric *metric,
                                        const struct function *function);

#endif
