/* MPI matches in the order of posting, but a wildcard's source, and whether an operation was
 * cancelled, show only at its completion. So an operation is held back while an earlier one that
 * could take its place is open. */
#include "analysis/trace/worker.h"
#include "common/order.h"

enum { CARRIED_MAX = 1024 };

static struct queue_key key_of(const struct half *half) {
    return (struct queue_key){half->comm, half->kind == HALF_SEND, half->peer, half->tag};
}

static bool is_blocked(struct worker *worker, const struct half *half) {
    if (!worker->blocked.count || half->kind == HALF_COLLECTIVE)
        return false;
    bool blocked = false;
    for (int any = 0; any < (half->kind == HALF_SEND || !worker->wildcards ? 1 : 4); any++) {
        struct queue_key key = key_of(half);
        key.to = any & 1 ? FORMAT_TRACE_ANY : key.to;
        key.tag = any & 2 ? FORMAT_TRACE_ANY : key.tag;
        struct queue *queue = queues_find(&worker->blocked, key, false);
        if (queue)
            queue->count++;
        blocked |= queue != NULL;
    }
    return blocked;
}

size_t release_overtakers(struct worker *worker, const struct half *half) {
    const struct queue *queue = queues_find(&worker->blocked, key_of(half), false);
    return queue ? queue->count : 0;
}

static void block(struct worker *worker, const struct half *half) {
    size_t count = worker->blocked.count;
    worker->wildcards |= half->peer == FORMAT_TRACE_ANY || half->tag == FORMAT_TRACE_ANY;
    if (half->kind != HALF_COLLECTIVE)
        queues_find(&worker->blocked, key_of(half), true);
    if (worker->blocked.count > count)
        array_push(&worker->keys, key_of(half));
}

/* A message is matched by its receiver's worker, and at once if that is this one: the order within
 * each side of a channel is all that counts. The parts of a collective always go by mail, which
 * keeps them in the order of the members. */
static inline void mail(struct worker *worker, const struct half *half) {
    if (half->kind == HALF_COLLECTIVE) {
        size_t to = (half->comm + (uint32_t)half->tag) % worker->team->size;
        buffer_push(worker_box(worker, to, BOX_PARTS), struct half, *half);
        return;
    }
    uint32_t peer = job_member_of(worker->job, half->peer);
    if (worker_ignores(worker, half->member, half->peer))
        return;
    if (half->kind != HALF_SEND || peer == JOB_NONE || worker_owns(worker, peer))
        messages_take(worker, half);
    else
        buffer_push(worker_box(worker, worker->owners[peer], BOX_HALVES), struct half, *half);
}

static int compare_channels(const struct half *a, const struct half *b) {
    return ORDER(a->comm, b->comm) ?: ORDER(a->peer, b->peer) ?: ORDER(a->tag, b->tag);
}

static int compare_ready(const void *left, const void *right) {
    const struct pending *a = left, *b = right;
    return compare_channels(&a->half, &b->half) ?: ORDER(a->request, b->request);
}

/* Receives that threads posted at once have no order. The one that ended first got the earlier
 * message, or at least that is an order in which no message arrives before it was sent. */
static void mail_racing_receives(struct worker *worker) {
    struct pending *ready = worker->ready.items;
    array_sort(&worker->ready, compare_ready);
    for (size_t i = 1; i < worker->ready.count; i++) {
        struct pending moving = ready[i];
        size_t at = i;
        for (; at && compare_channels(&ready[at - 1].half, &moving.half) == 0 &&
               ready[at - 1].lane != moving.lane && moving.half.posted <= ready[at - 1].post_end &&
               moving.half.done < ready[at - 1].half.done;
             at--)
            ready[at] = ready[at - 1];
        ready[at] = moving;
    }
    array_each (pending, &worker->ready)
        mail(worker, &pending->half);
    worker->ready.count = 0;
}

void posting_release(struct worker *worker, struct own_member *own) {
    bool over = own->next == HALF_NEVER, threaded = own->member->survey.lanes.count > 1;
    own->carried.count = 0;
    array_each (pending, &worker->pending) {
        const struct half *half = &pending->half;
        bool racing = threaded && (half->kind == HALF_RECEIVE || half->kind == HALF_PROBE);
        if (pending->state == PENDING_DROPPED)
            continue;
        if (!over && (pending->state == PENDING_OPEN || is_blocked(worker, half) ||
                      (racing && pending->post_end >= own->next))) {
            block(worker, half);
            array_push(&own->carried, *pending);
        } else if (racing) {
            pending->request = worker->ready.count; /* from here on, its place in line */
            array_push(&worker->ready, *pending);
        } else {
            mail(worker, half);
        }
    }
    mail_racing_receives(worker);
    if (own->carried.count > CARRIED_MAX)
        foresight_apply(worker, own);
    worker->wildcards = false;
    array_each (key, &worker->keys)
        queues_remove(&worker->blocked, queues_find(&worker->blocked, *key, false));
    worker->keys.count = 0;
}
