/* A team is a group of workers that run the same code and exchange data at the same points in it.
 * The workers are threads of this process or, under `prof -parallel`, the ranks of an MPI job.
 * Worker 0 is the leader. */
#ifndef ANALYSIS_PARALLEL_TEAM_H
#define ANALYSIS_PARALLEL_TEAM_H

#include "analysis/parallel/buffer.h"

/* A worker has this many buffers for each other worker, one for each kind of data that it sends. */
enum { TEAM_TOPICS = 10 };

struct team {
    size_t size, me;
    struct buffer *outgoing, *incoming; /* by worker, then topic */

    /* All workers call this together, as they would MPI_Alltoallv. It moves every outgoing buffer
     * to its receiver, where it replaces the incoming one, and leaves the outgoing ones empty. */
    void (*exchange)(struct team *team);
    void *transport; /* what `exchange` needs */
};

static inline struct buffer *team_outgoing(const struct team *team, size_t to, size_t topic) {
    return &team->outgoing[to * TEAM_TOPICS + topic];
}

static inline struct buffer *team_incoming(const struct team *team, size_t from, size_t topic) {
    return &team->incoming[from * TEAM_TOPICS + topic];
}

/* Allocates the buffers of a team whose `size` is set. team_close() frees them. */
void team_open(struct team *team);
void team_close(struct team *team);

/* Runs `work` on a team of threads: one for each core, but at most `most`. The caller leads. */
void team_run(size_t most, void (*work)(struct team *team, void *context), void *context);

/* All workers call this together. The others' empty buffers become copies of the leader's. */
void team_broadcast(struct team *team, struct buffer *buffer);

#endif
