/* A replay is one pass over the traces of all ranks at once, which matches messages and collectives
 * and finds the wait states. It goes in rounds that each cover a span of time. In a round, a worker
 *
 *  - reads the calls of its own members, and makes halves of them (posting.c);
 *  - sends each half, in the order that MPI's rules give, to the worker that matches it
 *    (ordering.c);
 *  - matches the halves that it receives (messages.c; grouping.c and collectives.c);
 *  - answers each half with the time at which its partner came, which gives the waits (waits.c);
 *  - tells the leader which calls depend on which, for the predictions (dependencies.c). */
#ifndef ANALYSIS_TRACE_REPLAY_REPLAY_H
#define ANALYSIS_TRACE_REPLAY_REPLAY_H

#include "analysis/trace/path/path.h"
#include "analysis/trace/predict/schedule.h"
#include "analysis/trace/read/dated_call.h"
#include "analysis/trace/replay/half.h"
#include "analysis/trace/replay/totals.h"

struct replay_options {
    bool fitted; /* the clocks are fitted; until then, a replay only matches, and finds no waits */
    bool note_delays;           /* it fills the totals' `delays` */
    struct clock_slices slices; /* for those delays */
};

/* A half that is not yet sent for matching, either because it is not complete, or because an
 * earlier one that is not complete may take its partner. */
struct pending {
    struct half half;
    uint64_t request;
    uint64_t received; /* the bytes that a collective received */
    int64_t post_end;  /* the end of the call that posted it */
    uint32_t stream;
    uint32_t posted_after; /* how many calls of its stream came before it */
    uint8_t collective;    /* enum collective_op */
    enum __attribute__((packed)) { PENDING_OPEN, PENDING_DONE, PENDING_DROPPED } state;
};

/* Sees what happens during a replay: the selected parts of waits, and all other events. */
struct replay_observer {
    const void *context;
    void (*call)(const void *context, const struct dated_call *call,
                 const struct call_reader *reader);
    void (*message)(const void *context, const struct half *send, const struct half *receive);
    void (*collective)(const void *context, const struct dated_call *call,
                       const struct pending *part);
    void (*wait)(const void *context, const struct wait *wait, struct time_span part);
};

/* Runs a replay in parallel. If the clocks are fitted, it adds an edge to `path` for each wait, and
 * fills `schedule`. Otherwise both are NULL. */
struct replay_totals *replay_run(const struct world *world, struct replay_options options,
                                 struct path *path, struct schedule *schedule);

/* Runs a replay on the calling thread. The clocks must be fitted. The totals have no waits. */
struct replay_totals *replay_observe(const struct world *world,
                                     const struct replay_observer *observer);

/* The result of either is freed with task_free_result(). */
extern const struct task replay_task;

#endif
