/* Does independent jobs on all cores, and hands their results over in order, so that the outcome
 * does not depend on timing. Only a few results wait at any moment. */
#ifndef ANALYSIS_PARALLEL_POOL_H
#define ANALYSIS_PARALLEL_POOL_H

#include <stddef.h>

enum { PARALLEL_THREADS_MAX = 32 };

struct parallel_jobs {
    size_t count;
    void *context;
    void *(*work)(void *context, size_t index);               /* on any thread */
    void (*merge)(void *context, size_t index, void *result); /* on the caller's; or NULL */
};

/* Tells progress_at() how many are merged. */
void parallel_run(const struct parallel_jobs *jobs);

/* The cores that this process may use, but no more than `jobs`, and at least 1. */
size_t parallel_threads(size_t jobs);

#endif
