/* What the parts of a replay share. */
#ifndef ANALYSIS_TRACE_WORKER_H
#define ANALYSIS_TRACE_WORKER_H

#include "analysis/trace/gathering.h"
#include "analysis/trace/lane.h"
#include "analysis/trace/queues.h"
#include "analysis/trace/replay.h"
#include "analysis/trace/wait_sums.h"

enum { BOX_HALVES, BOX_PARTS, BOX_ANSWERS, BOX_BLAME, BOX_EDGES, BOX_STATUS };

/* A call, as its lane has it, on the common axis. */
struct dated_call {
    uint32_t site;
    bool selected;
    int64_t start, end;
    int64_t waiting_since; /* its start, or that of the polls that spun before it */
};

/* An operation that is not yet complete, or that stands behind one that may match first. */
struct pending {
    struct half half;
    uint64_t request, received;
    int64_t post_end;
    uint32_t lane, born; /* the lane's calls when it was posted */
    uint8_t collective_kind;
    enum __attribute__((packed)) { PENDING_OPEN, PENDING_DONE, PENDING_DROPPED } state;
};

typedef ARRAY(struct pending) pending_array;

struct open_request {
    uint64_t request;
    size_t index; /* in worker.pending */
};

/* The latest span of time that was mostly spent in MPI, and its last long call. */
struct recent_mpi {
    int64_t start, end, call_length;
    uint32_t site;
};

struct posting_lane {
    struct lane lane;
    ARRAY(struct open_request) requests;
    uint32_t index, calls;
    bool selected; /* whether calipers select a call that ends before `selected_until` */
    uint64_t selected_until;
    struct recent_mpi recent;
    int64_t spin_start, spin_end; /* of the polls that came last */
    double spin_credit;           /* nanoseconds that may pass before they are over */
};

/* A member that this worker reads. */
struct own_member {
    const struct job_member *member;
    struct posting_lane *lanes;
    struct posting_lane *due; /* the one with its next call, once it has been read */
    pending_array carried;    /* from the last round */
    int64_t next;             /* the start of its next call, or HALF_NEVER */
    size_t allowance;         /* how many calls it may read in a round */
    struct found_member found;

    struct wait_sums waits;
    struct blamed_sample {
        int64_t until;
        uint32_t site;
    } * blamed; /* beside the survey's samples, once one is blamed */
};

struct cause {
    int64_t time;
    uint32_t site, kind;
    struct detour detour;
};

/* A call whose operations are out for matching. */
struct hold {
    int64_t start, end;
    uint32_t site;
    uint32_t unanswered; /* in a free hold, the next free one */
    bool selected;
    struct cause arrival, receiver; /* the latest of each */
};

/* Of a collective's ranks on one clock: the last to give began, and the first to need ended. */
struct clock_part {
    uint32_t clock;
    int64_t given, needed;
};

enum { WORKER_SETTLED = 8 };

struct worker {
    struct team *team;
    const struct job *job;
    struct replay_order order;
    struct path *path;
    const struct visit *visit;
    struct findings findings;
    bool sampled;        /* some member has samples */
    uint32_t *owners;    /* of each member */
    int64_t *last_times; /* of each member's calls */
    int64_t floor;       /* a member whose last time is below it has posted all it had */
    ARRAY(struct own_member) own;
    uint32_t first_own; /* they are adjacent */

    pending_array pending, ready;
    struct queues blocked; /* only keys, and counts of what they hold back */
    bool wildcards;        /* among those keys */
    ARRAY(struct queue_key) keys;

    struct queues messages;
    struct map unmatched_index;

    struct queues collectives;  /* the parts that earlier rounds left */
    struct gathering gathering; /* this round's */
    ARRAY(struct half) parts;   /* of the one that is being resolved */
    ARRAY(struct clock_part) clock_parts;
    uint32_t *clock_slots; /* an index of `clock_parts`, if the entry there agrees */

    ARRAY(struct hold) holds; /* the first is unused */
    uint32_t free_hold;

    /* The last waits, while the slots of their sums are on their way to the cache. */
    struct settled_wait {
        struct wait_sums *sums; /* NULL if there is none */
        struct found_wait wait;
    } settled[WORKER_SETTLED];
    unsigned next_settled;
};

static inline struct buffer *worker_box(struct worker *worker, size_t to, int box) {
    return team_outgoing(worker->team, to, (size_t)box);
}

static inline const struct job_member *worker_member(const struct worker *worker,
                                                     const struct half *half) {
    return &worker->job->members.items[half->member];
}

/* A round's holds do not fit in the cache. */
static inline void worker_fetch_hold(const struct worker *worker, uint32_t index) {
    __builtin_prefetch(&worker->holds.items[index], 1);
    __builtin_prefetch(&worker->holds.items[index].receiver.detour.site, 1);
}

static inline bool worker_owns(const struct worker *worker, uint32_t member) {
    return member - worker->first_own < worker->own.count;
}

static inline bool worker_finished(const struct worker *worker, uint32_t member) {
    return worker->last_times[member] < worker->floor;
}

/* To fit the clocks, only messages from one clock to another matter. */
static inline bool worker_ignores(const struct worker *worker, uint32_t member, int32_t peer) {
    const struct job_member *members = worker->job->members.items;
    uint32_t other = worker->order.fitted ? JOB_NONE : job_member_of(worker->job, peer);
    return other != JOB_NONE && members[other].clock == members[member].clock;
}

/* Reads the member's calls that start before `horizon`, but at most `most`. Gives their number. */
size_t posting_read(struct worker *worker, struct own_member *own, int64_t horizon, size_t most);

/* Passes on what can be matched of worker.pending, and leaves the rest with the member. */
void posting_release(struct worker *worker, struct own_member *own);

/* Within that: how many complete operations are held back by those with this one's key, and the
 * ending of the carried requests that would hold back ever more. */
size_t release_overtakers(struct worker *worker, const struct half *half);
void foresight_apply(struct worker *worker, struct own_member *own);

void messages_take(struct worker *worker, const struct half *half);
void messages_give_up(struct worker *worker);

/* Adds it to the list of what is unmatched, and answers nothing. */
void messages_list(struct worker *worker, const struct half *half, enum unmatched_reason reason);

/* For worker.parts, which may be too few. */
void collectives_resolve(struct worker *worker, const struct job_group *group);

/* Every half with a hold gets one answer. `cause` may be NULL. */
uint32_t waits_hold(struct worker *worker, const struct dated_call *call);
void waits_answer(struct worker *worker, const struct half *half, const struct half *cause,
                  enum wait_kind kind);
void waits_take_mail(struct worker *worker, size_t from);

/* Once all answers that the round can give have come. */
void waits_end_round(struct worker *worker);
void waits_finish(struct worker *worker, struct own_member *own);

/* These pass on what is selected. */
void visit_call(const struct visit *visit, const struct dated_call *call, const struct lane *lane);
void visit_message(const struct visit *visit, const struct half *send, const struct half *receive);
void visit_collective(const struct visit *visit, const struct dated_call *call,
                      const struct pending *part);
void visit_wait(const struct visit *visit, uint32_t site, const struct cause *cause,
                struct job_span span, int64_t indirect);

#endif
