/* The state of one worker of a replay, and the functions by which the steps pass work on. */
#ifndef ANALYSIS_TRACE_REPLAY_WORKER_H
#define ANALYSIS_TRACE_REPLAY_WORKER_H

#include "analysis/trace/predict/steps.h"
#include "analysis/trace/replay/queues.h"
#include "analysis/trace/replay/replay.h"

/* Marks the small functions that run for every call. */
#define INLINE static inline __attribute__((always_inline))

/* What workers send each other. */
enum {
    TOPIC_HALVES,  /* sends, to the worker that reads the receiver */
    TOPIC_PARTS,   /* parts of collectives, to the worker that resolves each collective */
    TOPIC_ANSWERS, /* when a half's partner came, to the worker that reads the half's member */
    TOPIC_BLAME,   /* the span of a wait, to the worker that reads the member that caused it */
    TOPIC_EDGES,   /* edges for the critical path, to the leader */
    TOPIC_LATE,    /* the span of a wait for a member that has activities, to the leader */
    TOPIC_STATUS,  /* how far the worker got in this round, to all */
    TOPIC_STEPS,   /* these three are for the predictions, and go to the leader */
    TOPIC_LINKS,
    TOPIC_PORTIONS,
    TOPIC_COUNT
};

_Static_assert((int)TOPIC_COUNT <= TEAM_TOPICS, "each topic needs its own buffers");

typedef ARRAY(struct pending) pending_array;

/* The latest span of time that a thread spent mostly in MPI, and the last long call in it. */
struct recent_mpi {
    int64_t start, end, call_length;
    uint32_t site;
};

struct open_request {
    uint64_t request;
    size_t pending; /* an index of worker.pending */
};

/* What posting.c keeps for each stream. */
struct stream_state {
    struct call_reader reader;
    ARRAY(struct open_request) requests; /* sorted by request */
    uint32_t number, calls;
    struct recent_mpi recent;
    struct spin spin;
};

/* A member that this worker reads. */
struct local_member {
    const struct world_member *member;
    uint32_t number;
    struct stream_state *streams;
    struct stream_state *due; /* the stream with its next call, or NULL */
    int64_t next;             /* the start of that call, or HALF_NEVER */
    size_t allowance;         /* how many calls it may read in a round */
    pending_array carried;    /* what its last round left pending */
    struct stretch stretch;   /* the one in which its latest call ended */
    struct member_sum sum;
    struct wait_sums waits;
    struct steps *steps; /* NULL unless the replay predicts */

    /* For each of the index's samples, the wait that it is blamed for. NULL until the first is. */
    struct blame_mark {
        int64_t until; /* the end of the wait, or HALF_NEVER if there is none */
        uint32_t site;
    } * blamed;
    struct blamed_sample *late_sites; /* one for each of the index's sites; made with `blamed` */
};

/* The partner that a call may have waited for: when it came, and at which site. */
struct cause {
    int64_t time;
    uint32_t site;
    struct held_up held_up;
};

/* A call that completed halves whose answers have not all come. */
struct waiting_call {
    int64_t start;
    uint32_t site;
    uint32_t unanswered;  /* in an unused item, the index of the next unused one */
    uint8_t arrival_kind; /* enum wait_kind */
    bool startup;
    struct cause arrival;  /* the latest sender, or the latest to enter a collective */
    struct cause receiver; /* the latest receiver */
};

/* Sums up the parts of one collective whose ranks share a clock. */
struct clock_part {
    uint32_t clock;
    int64_t given;  /* when the last rank that gives data entered */
    int64_t needed; /* when the first rank that needs data left */
};

/* The parts of one collective that came in this round. */
struct batch {
    struct queue_key key;
    uint32_t count, end; /* its range of grouping.order */
};

struct placed_part {
    const struct half *half;
    uint32_t place; /* its position among the parts that came in this round, from 1 */
};

/* What grouping.c keeps. */
struct grouping {
    struct queues earlier; /* the parts that earlier rounds left, by collective */
    struct queues numbers; /* used as a map: each `head` is an index of `batches`, plus 1 */
    ARRAY(struct batch) batches;
    ARRAY(struct placed_part) order; /* the parts, sorted by batch */
    ARRAY(uint32_t) marks;           /* by place: first the part's batch, and later its answer */
    ARRAY(struct half) causes;
    const struct half *last_cause; /* the item of worker.parts that was last copied to `causes` */
};

enum { WORKER_RECENT_WAITS = 16 };

struct worker {
    struct team *team;
    const struct world *world;
    struct replay_options options;
    struct path *path;                      /* NULL except in the leader */
    const struct replay_observer *observer; /* or NULL */
    struct replay_totals *totals;
    const struct plan *plan;      /* NULL unless the replay predicts */
    struct schedule *schedule;    /* likewise, and NULL except in the leader */
    struct buffer *links, *edges; /* outgoing, to the leader */
    bool sampled;                 /* some member has samples */
    uint32_t *owners;             /* the worker that reads each member */
    int64_t *last_times;          /* the start of each member's last call, at the latest */
    int64_t shared_until;         /* what world_shared_until() returns */
    int64_t floor; /* every call that starts before this has been read, by all workers */
    ARRAY(struct local_member) local;
    uint32_t first_local;         /* the number of the first of those; the others follow it */
    ARRAY(struct queue_key) keys; /* queues that the current step is going to remove */

    /* For posting.c and ordering.c, about the member that is being read. */
    pending_array pending; /* in the order of posting */
    pending_array racing;  /* receives that several threads may have posted at once */
    struct queues blocked; /* used as a map: how many halves the pending ones of a key hold back */
    bool wildcards;        /* some key of `blocked` has a wildcard */

    /* For messages.c. */
    struct queues messages;
    struct map unmatched; /* numbers the rows of the totals' `unmatched` */

    /* For grouping.c and collectives.c. */
    struct grouping grouping;
    ARRAY(struct half) parts; /* of the collective that is being resolved */
    ARRAY(struct clock_part) clock_parts;
    uint32_t *clock_slots; /* by clock: its index in `clock_parts`, unless that is stale */

    /* For waits.c. */
    ARRAY(struct waiting_call) waiting; /* item 0 is unused */
    uint32_t free_waiting;
    /* A wait stays here for a while, until the slot of its sum has been prefetched. */
    struct recent_wait {
        struct wait_sums *sums; /* NULL if this item is unused */
        struct wait_sum wait;
    } recent_waits[WORKER_RECENT_WAITS];
    unsigned next_recent;
};

/* Faster than array_each(), but the array must not change. */
#define WORKER_EACH_PART(part, worker)                                                             \
    for (const struct half *part = (worker)->parts.items, *end_ = part + (worker)->parts.count;    \
         part < end_; part++)

static inline struct buffer *worker_outgoing(struct worker *worker, size_t to, size_t topic) {
    return team_outgoing(worker->team, to, topic);
}

static inline const struct world_member *worker_member(const struct worker *worker,
                                                       const struct half *half) {
    return &worker->world->members.items[half->member];
}

/* A round's waiting calls do not fit in the cache. Each spans two cache lines. */
static inline void worker_prefetch_call(const struct worker *worker, uint32_t index) {
    __builtin_prefetch(&worker->waiting.items[index], 1);
    __builtin_prefetch(&worker->waiting.items[index].receiver.held_up.site, 1);
}

static inline bool worker_reads(const struct worker *worker, uint32_t member) {
    return member - worker->first_local < worker->local.count;
}

/* Whether all of a member's halves have been sent for matching. */
static inline bool worker_finished(const struct worker *worker, uint32_t member) {
    return worker->last_times[member] < worker->floor;
}

/* A replay that fits the clocks ignores messages between ranks that share a clock. */
static inline bool worker_ignores(const struct worker *worker, uint32_t member, int32_t peer) {
    const struct world_member *members = worker->world->members.items;
    uint32_t other = worker->options.fitted ? WORLD_NONE : world_member_of(worker->world, peer);
    return other != WORLD_NONE && members[other].clock == members[member].clock;
}

/* Reads at most `most` of the member's calls that start before `horizon`, and fills worker.pending.
 * Returns the number of calls. */
size_t posting_read(struct worker *worker, struct local_member *local, int64_t horizon,
                    size_t most);

/* Sends what is ready of worker.pending for matching, and leaves the rest in the member's
 * `carried`. */
void ordering_release(struct worker *worker, struct local_member *local);

/* Matches a send, receive or probe, or queues it until its partner comes. */
void messages_take(struct worker *worker, const struct half *half);

/* Prefetches the queue that messages_take() will need. */
void messages_prefetch(const struct worker *worker, const struct half *half);

/* At the end of the trace, counts all queued halves as unmatched. */
void messages_give_up(struct worker *worker);

/* Adds a half to the totals' `unmatched`. It does not answer the half. */
void messages_count_unmatched(struct worker *worker, const struct half *half,
                              enum unmatched_reason reason);

/* Takes the parts of collectives that the last exchange brought. */
void grouping_receive(struct worker *worker);

/* Resolves the collectives whose absent members will never come. */
void grouping_give_up(struct worker *worker);
void grouping_free(struct grouping *grouping);

/* Resolves the collective in worker.parts, which may lack some members' parts. If the clocks are
 * fitted, it passes each part to `answer`, with the part that it waited for or NULL. */
typedef void part_answer(struct worker *worker, const struct half *part, const struct half *cause);
void collectives_resolve(struct worker *worker, const struct world_group *group,
                         part_answer *answer);

/* These tell the leader which calls depend on which, if the replay predicts. The first takes a
 * matched message, and the second the collective in worker.parts, which must be sorted by arrival
 * if some part left before the `last` came. The third takes a half that found no partner. */
void dependencies_of_message(struct worker *worker, const struct half *send,
                             const struct half *receive);
void dependencies_of_collective(struct worker *worker, const struct world_group *group,
                                const struct half *last);
void dependencies_unknown(struct worker *worker, const struct half *half);

/* To be called once a round's halves are matched. Names the calls whose halves are not. */
void dependencies_end_round(struct worker *worker);

#endif
