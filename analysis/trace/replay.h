/* One pass over a job's traces, in rounds that each cover a span of time. A worker reads its own
 * members' calls (posting.c) and mails each operation to the worker that matches it (messages.c,
 * gathering.c), whose answer tells the call how long it waited (waits.c). */
#ifndef ANALYSIS_TRACE_REPLAY_H
#define ANALYSIS_TRACE_REPLAY_H

#include "analysis/parallel/team.h"
#include "analysis/trace/findings.h"
#include "analysis/trace/job.h"
#include "analysis/trace/path.h"

struct replay_order {
    bool fitted;                /* the clocks are; without that, only matching is done */
    bool facts;                 /* gather the clocks' facts */
    struct clock_slices slices; /* for those */
};

struct visit;

/* `path` takes the waits' edges, and `visit` all that happens; either may be NULL. A visit uses the
 * calling thread alone. The caller frees the findings. */
struct findings replay_run(struct job *job, struct replay_order order, struct path *path,
                           const struct visit *visit);

extern const struct task replay_task;

/* How many threads a pass over the job can use. */
size_t replay_threads(const struct job *job);

#endif
