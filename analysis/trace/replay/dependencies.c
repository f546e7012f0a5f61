/* Tells the leader which calls cannot end before which others start. A wait state has only the
 * partner that came last. But a change can make any partner the last, so all of them are linked. */
#include "analysis/trace/replay/worker.h"
#include "common/order.h"

/* MPI libraries send a message of this size only once its receive is posted. */
enum { RENDEZVOUS_BYTES = 64 << 10 };

/* A message below this size gets through while its other rank is outside MPI. */
enum { PROGRESS_BYTES = 1 << 10 };

enum { WAIT_MIN_NS = 2000 };

/* Returns the start of the call that completed a half. */
static int64_t waiting_since(const struct half *half) {
    return half->done - (int64_t)half->done_length;
}

/* Where MPI's rules do not say that a half needs another rank, only the times can. They do if its
 * call had gone on for a while after `since` when that rank `came`, and then ended soon. */
static bool shows_wait(const struct half *half, int64_t since, int64_t came) {
    since = waiting_since(half) > since ? waiting_since(half) : since;
    return came <= half->done && came - since >= WAIT_MIN_NS &&
           half->done - came < (came - since) / 4;
}

static struct step_name posting_of(const struct worker *worker, const struct half *half) {
    return (struct step_name){worker->world->sites.items[half->post_site].track, half->post_step};
}

static struct step_name completion_of(const struct worker *worker, const struct half *half) {
    return (struct step_name){worker->world->sites.items[half->done_site].track, half->done_step};
}

/* Either half may be NULL. */
static inline void add_link(struct worker *worker, enum link_kind kind, const struct half *from,
                            const struct half *to) {
    struct link *link = buffer_extend(worker->links, sizeof *link);
    link->kind = kind;
    link->from = from ? posting_of(worker, from) : (struct step_name){0};
    link->to = to ? completion_of(worker, to) : (struct step_name){0};
    link->offset = from ? from->post_offset : (struct step_offset){0};
}

static bool is_rendezvous(const struct half *half) {
    return half->bytes >= RENDEZVOUS_BYTES || half->flags & HALF_SYNCHRONOUS;
}

/* Whether the call that completed a half may depend on its partner. */
static bool may_wait(const struct half *half) {
    return half->kind != HALF_SEND || is_rendezvous(half) || half->done_length >= WAIT_MIN_NS;
}

/* Most libraries move data only inside their calls. So a half can wait until a partner that was
 * posted long ago is completed too. */
static inline void add_progress(struct worker *worker, const struct half *half,
                                const struct half *partner, int64_t posted) {
    if (partner->done_step && shows_wait(half, posted, waiting_since(partner)))
        buffer_push(worker->links, struct link,
                    (struct link){LINK_PROGRESS, .from = completion_of(worker, partner),
                                  completion_of(worker, half)});
}

void dependencies_unknown(struct worker *worker, const struct half *half) {
    if (worker->plan && may_wait(half))
        add_link(worker, LINK_UNKNOWN, NULL, half);
}

void dependencies_of_message(struct worker *worker, const struct half *send,
                             const struct half *receive) {
    if (!worker->plan)
        return;
    add_link(worker, send->posted <= receive->done ? LINK_NEEDS : LINK_UNKNOWN, send, receive);
    if (receive->kind == HALF_PROBE)
        return;
    if (is_rendezvous(send) ? receive->posted <= send->done
                            : shows_wait(send, send->posted, receive->posted))
        add_link(worker, LINK_NEEDS, receive, send);
    if (send->bytes >= PROGRESS_BYTES || is_rendezvous(send)) {
        int64_t posted = send->posted > receive->posted ? send->posted : receive->posted;
        add_progress(worker, send, receive, posted);
        add_progress(worker, receive, send, posted);
    }
}

struct collective {
    const struct half *last, *last_giver; /* to enter; the second may be NULL */
    const struct half *last_waiter;       /* to start completing a non-blocking part, or NULL */
    bool inter, all_give;
};

static bool needs_givers(const struct collective *collective, const struct half *part) {
    return part->flags & HALF_NEEDS && !collective->inter && collective->last_giver &&
           collective->last_giver->posted <= part->done;
}

/* Whether a part also depends on `cause`, the last to enter before it left. It does if the trace
 * does not tell who gives data to whom, if its data is large, or if it clearly waited. */
static bool needs_cause(const struct collective *collective, const struct half *part,
                        const struct half *cause) {
    int64_t since = part->posted;
    if (needs_givers(collective, part)) {
        if (collective->all_give)
            return false;
        since = collective->last_giver->posted;
    } else if (part->flags & HALF_NEEDS || !(part->flags & HALF_GIVES)) {
        return true;
    }
    return is_rendezvous(part) || shows_wait(part, since, cause->posted);
}

static struct collective describe(const struct worker *worker, const struct world_group *group,
                                  const struct half *last) {
    struct collective collective = {last, .inter = group->inter, .all_give = true};
    WORKER_EACH_PART (part, worker) {
        const struct half *giver = collective.last_giver, *waiter = collective.last_waiter;
        if (!(part->flags & HALF_GIVES))
            collective.all_give = false;
        else if (!giver || part->posted > giver->posted)
            collective.last_giver = part;
        if (part->done_site != part->post_site &&
            (!waiter || waiting_since(part) > waiting_since(waiter)))
            collective.last_waiter = part;
    }
    return collective;
}

/* Links the parts that receive data to those that give it. Returns how many receive. */
static size_t add_givers(struct worker *worker, const struct collective *collective) {
    size_t before = worker->links->size, targets = 0;
    add_link(worker, LINK_GROUP, NULL, NULL);
    WORKER_EACH_PART (part, worker) {
        bool needs = needs_givers(collective, part);
        add_link(worker, LINK_PART, part->flags & HALF_GIVES ? part : NULL, needs ? part : NULL);
        targets += needs;
    }
    if (!targets)
        worker->links->size = before;
    return targets;
}

/* Links the parts that depend on more than the data that they receive. */
static void add_causes(struct worker *worker, const struct collective *collective) {
    const struct half *parts = worker->parts.items, *last = collective->last;
    size_t before = worker->links->size, targets = 0;
    add_link(worker, LINK_GROUP, NULL, NULL);
    WORKER_EACH_PART (part, worker) {
        bool needs = part->done >= last->posted && needs_cause(collective, part, last);
        add_link(worker, LINK_PART, part, needs ? part : NULL);
        targets += needs;
    }
    if (!targets)
        worker->links->size = before;
    WORKER_EACH_PART (part, worker) {
        if (part->done >= last->posted)
            continue;
        size_t count = order_first_after(worker->parts.count, i, parts[i].posted <= part->done);
        if (count && needs_cause(collective, part, &parts[count - 1]))
            add_link(worker, LINK_NEEDS, &parts[count - 1], part);
    }
}

void dependencies_of_collective(struct worker *worker, const struct world_group *group,
                                const struct half *last) {
    if (!worker->plan)
        return;
    struct collective collective = describe(worker, group, last);
    if (add_givers(worker, &collective) < worker->parts.count || !collective.all_give)
        add_causes(worker, &collective);
    for (size_t i = 0; collective.last_waiter && i < worker->parts.count; i++)
        add_progress(worker, &worker->parts.items[i], collective.last_waiter, last->posted);
}

static void add_open(struct worker *worker, const struct half *half) {
    add_link(worker, LINK_OPEN, half, may_wait(half) ? half : NULL);
}

static void add_queued(struct worker *worker, const struct queues *queues) {
    for (size_t i = 0; queues->count && i < queues->slot_count; i++)
        for (uint32_t at = queues->slots[i].head,
                      left = queues->slots[i].used ? queues->slots[i].count : 0;
             left; at = queues->halves.items[at].next, left--)
            add_open(worker, &queues->halves.items[at]);
}

void dependencies_end_round(struct worker *worker) {
    if (!worker->plan)
        return;
    array_each (local, &worker->local)
        array_each (pending, &local->carried)
            add_open(worker, &pending->half);
    add_queued(worker, &worker->messages);
    add_queued(worker, &worker->grouping.earlier);
}
