/* The program's own lines behind measured calls. A user who wrote `fprintf` or `push_back` wants
 * that line, not the one in the library that went on to call `write` or `malloc`. */
#ifndef ANALYSIS_MODEL_SITES_H
#define ANALYSIS_MODEL_SITES_H

#include "analysis/model/metric.h"

/* The stack without its innermost frames in the C, C++ and Fortran libraries; all of it if nothing
 * else is on it. */
uint32_t sites_trim(const struct stacks *stacks, uint32_t node);

/* The number of a place's site in `index`, as map_add() gives it. Places that a report could not
 * tell apart are one site, even if their code lies in two objects. `kind` keeps sites apart. */
size_t sites_add(struct map *index, const struct place *place, uint64_t kind, bool *added);

/* For each site of kind 0, its heaviest stack in the metric, or 0. The caller frees the result. */
uint32_t *sites_heaviest(const struct map *index, const struct stacks *stacks,
                         const struct metric *metric);

#endif
