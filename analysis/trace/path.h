/* The critical path: from the run's end backwards, it stays on a thread until that thread was
 * waiting, and there crosses to the one that it waited for. A zeroed path takes edges. */
#ifndef ANALYSIS_TRACE_PATH_H
#define ANALYSIS_TRACE_PATH_H

#include "analysis/parallel/team.h"
#include "analysis/trace/findings.h"
#include "analysis/trace/job.h"
#include "analysis/trace/spool.h"

/* At `time`, the track `cause` ended a wait of `track`. */
struct path_edge {
    int64_t time;
    uint32_t track, cause;
};

struct path_segment {
    struct job_span span;
    uint64_t track;
};

struct path_block {
    uint64_t offset, size;
    int64_t latest; /* of the edges in this block and all before it */
};

struct path_blocks {
    struct spool spool;
    struct buffer filling;
    ARRAY(struct path_block) list;
};

struct path {
    struct path_blocks edges;    /* roughly in order */
    struct path_blocks segments; /* last first */
};

void path_add_edges(struct path *path, const struct buffer *edges);

/* Turns the edges into segments, from the end of `span` on `track`. */
bool path_walk(struct path *path, const struct job *job, uint32_t track, struct job_span span,
               struct error *error);

/* Fills `segments` with those of a block, in order; the blocks count from the path's start. */
void path_read(struct path *path, size_t block, struct buffer *segments);
void path_free(struct path *path);

/* Finds the stretches of code that the selected part of the path runs through. */
struct findings path_stretches(struct path *path, struct job *job);

extern const struct task path_task;

#endif
