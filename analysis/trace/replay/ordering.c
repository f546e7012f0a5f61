/* Sends halves for matching in the order that MPI's rules give. MPI matches in the order of
 * posting, but the source of a wildcard receive, and whether an operation was cancelled, are known
 * only when it completes. So a half is held back while an earlier one that could take its partner
 * is still open. */
#include "analysis/trace/replay/worker.h"
#include "common/order.h"

/* A member that holds back more halves than this has its oldest requests ended early. */
enum { CARRIED_MAX = 1024 };

/* Once this many later halves are complete, the call that ends a request is taken not to have
 * waited for it. */
enum { OVERTAKEN_MAX = 1024 };

/* A member's first halves in a round find their queues out of the cache. Later ones mostly use the
 * same queues. */
enum { PREFETCHED = 8 };

static struct queue_key key_of(const struct half *half) {
    return (struct queue_key){half->comm, half->kind == HALF_SEND, half->peer, half->tag};
}

/* Whether an earlier, pending half could take this one's partner. If so, this one is also added to
 * the count of that half's key. */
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

static void block(struct worker *worker, const struct half *half) {
    size_t count = worker->blocked.count;
    worker->wildcards |= half->peer == FORMAT_TRACE_ANY || half->tag == FORMAT_TRACE_ANY;
    if (half->kind != HALF_COLLECTIVE)
        queues_find(&worker->blocked, key_of(half), true);
    if (worker->blocked.count > count)
        array_push(&worker->keys, key_of(half));
}

/* A message is matched by the worker that reads its receiver. If that is this worker, the half is
 * matched at once, since only the order among the sends and among the receives of a key matters.
 * The parts of a collective always go through an exchange, which keeps them in the order of the
 * members. */
INLINE void send_half(struct worker *worker, const struct half *half) {
    if (half->kind == HALF_COLLECTIVE) {
        size_t to = (half->comm + (uint32_t)half->tag) % worker->team->size;
        buffer_push(worker_outgoing(worker, to, TOPIC_PARTS), struct half, *half);
        return;
    }
    uint32_t peer = world_member_of(worker->world, half->peer);
    if (worker_ignores(worker, half->member, half->peer))
        return;
    if (half->kind != HALF_SEND || peer == WORLD_NONE || worker_reads(worker, peer))
        messages_take(worker, half);
    else
        buffer_push(worker_outgoing(worker, worker->owners[peer], TOPIC_HALVES), struct half,
                    *half);
}

static int compare_envelopes(const struct half *a, const struct half *b) {
    return ORDER(a->comm, b->comm) ?: ORDER(a->peer, b->peer) ?: ORDER(a->tag, b->tag);
}

static int compare_racing(const void *left, const void *right) {
    const struct pending *a = left, *b = right;
    return compare_envelopes(&a->half, &b->half) ?: ORDER(a->request, b->request);
}

/* Receives that several threads posted at the same time have no defined order. The one that ended
 * first is given the earlier message, since in that order no message arrives before it was sent. */
static void send_racing_receives(struct worker *worker) {
    struct pending *racing = worker->racing.items;
    array_sort(&worker->racing, compare_racing);
    for (size_t i = 1; i < worker->racing.count; i++) {
        struct pending moving = racing[i];
        size_t at = i;
        for (; at && compare_envelopes(&racing[at - 1].half, &moving.half) == 0 &&
               racing[at - 1].stream != moving.stream &&
               moving.half.posted <= racing[at - 1].post_end &&
               moving.half.done < racing[at - 1].half.done;
             at--)
            racing[at] = racing[at - 1];
        racing[at] = moving;
    }
    array_each (pending, &worker->racing)
        send_half(worker, &pending->half);
    worker->racing.count = 0;
}

static const struct index_late_end *late_end_of(const struct rank_index *index, uint64_t request) {
    const struct index_late_end *ends = index->late_ends.items;
    size_t at = order_first_after(index->late_ends.count, i, ends[i].request < request);
    return at < index->late_ends.count && ends[at].request == request ? &ends[at] : NULL;
}

static void end_early(struct worker *worker, const struct world_member *member,
                      struct pending *pending, const struct index_late_end *end) {
    struct half *half = &pending->half;
    int64_t time = world_time(worker->world, member, end->ticks);
    bool selected = worker->options.fitted && world_selects(worker->world, member, time);
    pending->state = end->kind == FORMAT_TRACE_CANCELLED ? PENDING_DROPPED : PENDING_DONE;
    worker->totals->counts.cancelled +=
        pending->state == PENDING_DROPPED && selected && member->shown;
    if (end->kind != FORMAT_TRACE_COMPLETE)
        return;
    half_complete(half, time, member->first_site + end->site, selected);
    if (half->kind == HALF_RECEIVE) {
        half->peer = end->peer;
        half->tag = end->tag;
        half->bytes = end->bytes;
    }
}

/* Halves would pile up without limit behind a request that stays open. The index has noted how such
 * requests end, so they can be ended before the replay gets that far. */
static void end_old_requests(struct worker *worker, struct local_member *local) {
    const struct rank_index *index = &local->member->index;
    array_each (pending, &local->carried) {
        uint32_t age = local->streams[pending->stream].calls - pending->posted_after;
        if (pending->state != PENDING_OPEN || pending->half.kind == HALF_COLLECTIVE ||
            age <= 2 * INDEX_LATE_CALLS)
            continue;
        const struct index_late_end *end = late_end_of(index, pending->request);
        const struct queue *held_back =
            queues_find(&worker->blocked, key_of(&pending->half), false);
        if (!end && !index->more_late_ends)
            pending->state = PENDING_DONE; /* it never ends */
        else if (end && held_back && held_back->count > OVERTAKEN_MAX)
            end_early(worker, local->member, pending, end);
    }
}

void ordering_release(struct worker *worker, struct local_member *local) {
    bool over = local->next == HALF_NEVER, threaded = local->member->index.streams.count > 1;
    local->carried.count = 0;
    struct pending *pending = worker->pending.items;
    size_t left = worker->pending.count;
    for (size_t i = 0; i < left && i < PREFETCHED; i++)
        messages_prefetch(worker, &pending[i].half);
    /* Nothing is held back before the first open half. */
    for (; left && !threaded && pending->state == PENDING_DONE; left--, pending++)
        send_half(worker, &pending->half);
    for (; left; left--, pending++) {
        const struct half *half = &pending->half;
        bool races = threaded && (half->kind == HALF_RECEIVE || half->kind == HALF_PROBE);
        if (pending->state == PENDING_DROPPED)
            continue;
        if (!over && (pending->state == PENDING_OPEN || is_blocked(worker, half) ||
                      (races && pending->post_end >= local->next))) {
            block(worker, half);
            array_push(&local->carried, *pending);
        } else if (races) {
            /* The request is no longer needed, so its field keeps the order of posting. */
            pending->request = worker->racing.count;
            array_push(&worker->racing, *pending);
        } else {
            send_half(worker, half);
        }
    }
    send_racing_receives(worker);
    if (local->carried.count > CARRIED_MAX)
        end_old_requests(worker, local);
    worker->wildcards = false;
    array_each (key, &worker->keys)
        queues_remove(&worker->blocked, queues_find(&worker->blocked, *key, false));
    worker->keys.count = 0;
}
