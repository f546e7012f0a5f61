/* Runs independent jobs on all cores, and merges their results in the order of the jobs, so that
 * the outcome does not depend on timing. Only a few results wait to be merged at any moment. */
#ifndef ANALYSIS_PARALLEL_POOL_H
#define ANALYSIS_PARALLEL_POOL_H

#include <stddef.h>

enum { PARALLEL_THREADS_MAX = 32 };

struct parallel_jobs {
    size_t count;
    void *context;
    void *(*work)(void *context, size_t index);               /* runs on any thread */
    void (*merge)(void *context, size_t index, void *result); /* on the caller's, if not NULL */
};

/* Reports the number of merged results to progress_at(). */
void parallel_run(const struct parallel_jobs *jobs);

/* Returns the number of cores that this process may use, but at most `jobs` and at least 1. */
size_t parallel_threads(size_t jobs);

#endif
