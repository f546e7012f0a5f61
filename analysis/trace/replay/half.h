/* What the replay knows about one half of a message or collective. */
#ifndef ANALYSIS_TRACE_REPLAY_HALF_H
#define ANALYSIS_TRACE_REPLAY_HALF_H

#include "analysis/trace/kinds.h"
#include "analysis/trace/predict/plan.h"

/* Later than any time. */
#define HALF_NEVER (INT64_C(1) << 62)

enum {
    HALF_SELECTED = 1, /* the call that completed it is selected, or else the one that posted it */
    HALF_POST_SELECTED = 2, /* the start of the call that posted it is selected */
    HALF_SUSPECT = 4, /* its rank's trace has a gap before it, so it may match the wrong half */
    HALF_GIVES = 8,   /* in a collective: it contributes data that other ranks need */
    HALF_NEEDS = 16,  /* it cannot complete until all ranks that give have entered */
    HALF_SYNCHRONOUS = 32, /* a send that cannot complete until its receive is posted */
};

/* The MPI call that kept a thread from posting a half sooner, if any did. The times count
 * nanoseconds back from the posting. */
struct held_up {
    float start, end;
    uint32_t site;
};

/* A send, a receive, a probe, or one rank's part in a collective. */
struct half {
    int64_t posted; /* the start of the call that posted it */
    int64_t done;   /* the end of the call that completed it, or HALF_NEVER */
    uint64_t comm, bytes;
    uint32_t member, post_site, done_site;
    uint32_t waiting; /* the completing call, in worker.waiting of the member's worker; or 0 */
    uint32_t post_step, done_step; /* the two calls' numbers for the predictions, or 0 */
    struct step_offset post_offset;
    int32_t peer, tag; /* for a collective: the root, and its ordinal on the communicator */
    float done_length; /* how long the call that completed it had waited by then */
    struct held_up held_up;
    uint8_t kind; /* enum half_kind */
    uint8_t flags;
    uint32_t next; /* in its queue */
};

static inline void half_complete(struct half *half, int64_t time, uint32_t site, bool selected) {
    half->done = time;
    half->done_site = site;
    half->flags = (uint8_t)((half->flags & ~HALF_SELECTED) | (selected ? HALF_SELECTED : 0));
}

#endif
