/* Estimates from samples how many threads of a process shared its work. */
#ifndef TOOLS_SSCOMPARE_TEAM_H
#define TOOLS_SSCOMPARE_TEAM_H

#include "analysis/model/profile.h"

/* The most threads of one process that lived at the same time and ran the same costly function.
 * That leaves out MPI's helper threads, and a main thread that only starts the workers. It is never
 * less than the cores that a process kept busy. The profile must keep the threads apart. */
uint64_t team_size(const struct profile *profile);

#endif
