/* Attributes the time on the critical path to code. It reads the calls of each thread that the path
 * runs through, and sums the time inside each call, in each activity, and else between each pair of
 * calls. */
#ifndef ANALYSIS_TRACE_PATH_ATTRIBUTION_H
#define ANALYSIS_TRACE_PATH_ATTRIBUTION_H

#include "analysis/trace/path/path.h"
#include "analysis/trace/read/activity_store.h"

struct path_time {
    struct path_code {
        uint32_t track;
        uint32_t from, to; /* sites; WORLD_NONE is the start or the end of the thread */
        uint32_t inside;   /* whether the time is inside the call `to`, rather than before it */
        uint32_t activity; /* its site, which replaces the three above; or WORLD_NONE */
        uint32_t part;     /* of the run, as the cutter numbers them; 0 without one */
    } code;
    int64_t time;
    struct time_span longest; /* the longest time for which the path stayed in that code */
};

typedef ARRAY(struct path_time) path_time_array;

/* Divides the run into parts that get sums of their own. `part_at` returns the part that a member
 * is in at some time, and sets `until` to a later time up to which it stays there. */
struct path_cutter {
    const void *context;
    uint32_t (*part_at)(const void *context, uint32_t member, int64_t time, int64_t *until);
};

/* Counts only selected time. The cutter may be NULL. The caller frees the result with
 * task_free_result(). */
path_time_array *path_attribute(struct path *path, struct activity_store *activities,
                                const struct path_cutter *cutter, const struct world *world);

extern const struct task attribution_task;

#endif
