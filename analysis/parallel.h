/* Does independent jobs on all cores, and hands their results over in order, so that the outcome
 * does not depend on timing. Only a few results wait at any moment. */
#ifndef ANALYSIS_PARALLEL_H
#define ANALYSIS_PARALLEL_H

#include <stddef.h>

struct parallel_jobs {
    size_t count;
    void *context;
    void *(*work)(void *context, size_t index);               /* on any thread */
    void (*merge)(void *context, size_t index, void *result); /* on the caller's */
};

void parallel_run(const struct parallel_jobs *jobs);

#endif
