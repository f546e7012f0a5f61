/* Finds the critical path. It starts at the end of the run and goes backwards. It stays on a thread
 * until it meets a wait of that thread, and there crosses to the thread that ended the wait. At
 * the start of a thread it crosses to the main thread. */
#ifndef ANALYSIS_TRACE_PATH_PATH_H
#define ANALYSIS_TRACE_PATH_PATH_H

#include "analysis/trace/read/world.h"
#include "analysis/trace/spill/spool.h"

/* At `time`, the track `cause` ended a wait of `track`. */
struct path_edge {
    int64_t time;
    uint32_t track, cause;
};

/* A part of the path that lies on one track. */
struct path_segment {
    struct time_span span;
    uint32_t track;
    uint32_t activity; /* its site, once attribution has cut the path there; else WORLD_NONE */
};

/* Some rank waited during `span` for a thread to reach `site`. */
struct path_blame {
    struct time_span span;
    uint32_t site;
};

/* A zeroed path is ready for edges. Both spools are read in blocks of a fixed size. */
struct path {
    struct spool edges;    /* roughly in the order of time */
    ARRAY(int64_t) latest; /* for each block of edges, the latest time in it or any before it */
    struct spool segments; /* the latest first */
    struct spool blame;    /* the selected waits for ranks that have activities, in any order */
};

/* `edges` holds items of struct path_edge. */
void path_add_edges(struct path *path, const struct buffer *edges);

/* Puts the edges in the order of time, after some were added far out of it. */
bool path_sort_edges(struct path *path, struct error *error);

/* Replaces the buffer's contents with one block of `blame`. Returns false after the last. */
bool path_read_blame(struct path *path, size_t block, struct buffer *waits);

/* Turns the edges into segments. The path is that of the whole trace, whatever is selected, so that
 * every cut of it agrees with the whole. */
bool path_walk(struct path *path, const struct world *world, struct error *error);

/* Returns the number of blocks of segments. */
size_t path_blocks(const struct path *path);

/* Replaces the contents of `segments` with one block. Blocks and their segments are in the order of
 * time. */
void path_read(struct path *path, size_t block, struct buffer *segments);

/* Leaves the path zeroed. */
void path_free(struct path *path);

#endif
