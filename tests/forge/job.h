/* A random MPI job that is simulated, not run, and so knows the truth about each of its messages
 * and waits. It has two communicators, three tags, wildcards, cancellations, requests that end in
 * any order or much later, and collectives. Its files go to the current directory, named after the
 * rank. */
#ifndef TESTS_FORGE_JOB_H
#define TESTS_FORGE_JOB_H

#include "common/array.h"
#include "tests/forge/forge.h"

enum { FORGE_RANKS_MAX = 32, FORGE_LATENCY_NS = 2000 };

/* Its size in bytes is its index. */
struct forge_message {
    int from, to;
    int64_t sent, received;
};

/* Start with the first group set, and the rest zeroed. */
struct forge_job {
    int ranks, steps;
    uint64_t seed;
    int64_t longest_work;
    struct forge_host hosts[FORGE_RANKS_MAX]; /* by rank */
    size_t chunk_size;
    bool unsealed;
    int64_t point_delay; /* puts the point "half" off, so that it may fall inside a call */

    ARRAY(struct forge_message) messages; /* the caller frees it */
    uint64_t cancelled, collectives;
    int64_t late_sender[FORGE_RANKS_MAX][FORGE_RANKS_MAX]; /* by who waited, and for whom */
    int64_t at_collectives[FORGE_RANKS_MAX][FORGE_RANKS_MAX];
    int64_t end;
};

void forge_job(struct forge_job *job);

#endif
