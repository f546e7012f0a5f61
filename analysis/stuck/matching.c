/* Pairs the pending sends and receives, and later finds the pairs that only just fail to match.
 *
 * Recently completed sends and receives take part too: a request that a thread waits for may be
 * complete already, and a completed send may never have been received. In doubt, a send counts as
 * received. */
#include "analysis/stuck/world.h"
#include "common/order.h"

/* How far two hosts' wall clocks are trusted to agree. */
#define CLOCK_SLACK_SECONDS 0.05

/* The message counts are consulted for at most this many of a thread's pending operations. */
enum { COUNT_CHECKS_MAX = 8 };

/* What a receive asks for. `source` and `tag` may be FORMAT_MPI_ANY, and `comm` 0 for any. */
struct envelope {
    uint64_t comm;
    int64_t destination;
    int source, tag;
};

/* The sends that fit one envelope, the earliest first. Those before `next` are matched. */
struct queue {
    operation_list sends;
    size_t next;
};

struct queues {
    struct map index;
    ARRAY(struct queue) all;
};

static int compare_times(const void *left, const void *right) {
    const struct operation *a = *(struct operation *const *)left;
    const struct operation *b = *(struct operation *const *)right;
    return ORDER(a->at, b->at) ?: ORDER(a->rank, b->rank) ?: ORDER(a->shown.tag, b->shown.tag);
}

/* Appends the unmatched operations of one kind to the list, the earliest first. */
static void list_unmatched(const struct world *world, enum format_mpi_kind kind,
                           operation_list *list) {
    size_t first = list->count;
    array_each (rank, &world->ranks)
        array_each (item, &rank->operations)
            if ((*item)->shown.kind == kind && (*item)->shown.comm && !(*item)->shown.matched)
                array_push(list, *item);
    if (list->count > first)
        qsort(list->items + first, list->count - first, ARRAY_ITEM_SIZE(list), compare_times);
}

/* Lists the unmatched receives, and after them the unmatched probes. */
static operation_list list_receives(const struct world *world) {
    operation_list receives = {0};
    list_unmatched(world, FORMAT_MPI_RECEIVE, &receives);
    list_unmatched(world, FORMAT_MPI_PROBE, &receives);
    return receives;
}

/* Puts each unmatched send in the queue of every envelope that it fits, wildcards included. */
static struct queues queue_sends(const struct world *world, bool on_any_comm) {
    struct queues queues = {0};
    operation_list sends = {0};
    list_unmatched(world, FORMAT_MPI_SEND, &sends);
    array_each (item, &sends) {
        const struct stuck_operation *send = &(*item)->shown;
        for (int any = 0; any < (on_any_comm ? 8 : 4); any++) {
            struct envelope key = {any & 4 ? 0 : send->comm, send->peer,
                                   any & 1 ? FORMAT_MPI_ANY : (*item)->rank,
                                   any & 2 ? FORMAT_MPI_ANY : send->tag};
            struct queue *queue =
                array_entry(&queues.all, map_add(&queues.index, &key, sizeof key, NULL));
            array_push(&queue->sends, *item);
        }
    }
    array_free(&sends);
    return queues;
}

static void queues_free(struct queues *queues) {
    array_each (queue, &queues->all)
        array_free(&queue->sends);
    array_free(&queues->all);
    map_free(&queues->index);
}

/* Returns the earliest unmatched send that the receive would fit with this communicator and tag, or
 * NULL. */
static struct operation *first_send(const struct queues *queues, const struct operation *receive,
                                    uint64_t comm, int tag) {
    struct envelope key = {comm, receive->rank, receive->shown.peer, tag};
    size_t index = map_find(&queues->index, &key, sizeof key);
    if (index >= queues->all.count)
        return NULL;
    struct queue *queue = &queues->all.items[index];
    while (queue->next < queue->sends.count && queue->sends.items[queue->next]->shown.matched)
        queue->next++;
    return queue->next < queue->sends.count ? queue->sends.items[queue->next] : NULL;
}

static double slack(const struct world *world, int a, int b) {
    return world_rank(world, a)->clock == world_rank(world, b)->clock ? 0 : CLOCK_SLACK_SECONDS;
}

/* Whether the send may have been received so long ago that its receive is no longer recorded. */
static bool is_forgotten(const struct world *world, const struct operation *send) {
    const struct world_rank *receiver = world_rank(world, send->shown.peer);
    return send->shown.kind == FORMAT_MPI_SEND && send->shown.comm && !send->awaited && receiver &&
           send->at < receiver->receives_known_since + slack(world, send->rank, receiver->rank);
}

/* A completed receive cannot have got a message that was sent after it ended. */
static void match(const struct world *world, const struct queues *queues,
                  struct operation *receive) {
    struct operation *send = first_send(queues, receive, receive->shown.comm, receive->shown.tag);
    if (!send ||
        (receive->completed && send->at > receive->at + slack(world, send->rank, receive->rank)))
        return;
    receive->shown.matched = send->shown.matched = true;
    receive->partner = send->completed ? NULL : send;
    send->partner = receive->completed ? NULL : receive;
}

static struct message_count messages_with(const struct world_rank *rank, int peer) {
    array_each (count, &rank->message_counts)
        if (count->peer == (uint64_t)peer)
            return *count;
    return (struct message_count){0};
}

/* Looks at an unmatched receive that the thread waits for. If the message counts prove that its
 * source has sent a message that no other receive accounts for, returns the source's last send to
 * this rank. Otherwise, and for any other operation, returns NULL. */
static const struct operation *unreceived_send(const struct world *world,
                                               const struct world_thread *thread,
                                               const struct operation *receive) {
    const struct world_rank *own = world_rank(world, receive->rank);
    const struct world_rank *source = world_rank(world, receive->shown.peer);
    if (receive->shown.matched ||
        (receive->shown.kind != FORMAT_MPI_RECEIVE && receive->shown.kind != FORMAT_MPI_PROBE) ||
        !source || !source->counted_all_messages || !own->counted_all_messages)
        return NULL;
    /* Any other posted receive may have got a message already. So may this one, if the thread waits
     * for all of several operations. */
    bool got_nothing = thread->pending.count == 1 || !thread->waits_for_all;
    uint64_t accounted = messages_with(own, source->rank).received;
    array_each (item, &own->operations) {
        const struct stuck_operation *other = &(*item)->shown;
        accounted += other->kind == FORMAT_MPI_RECEIVE && !(*item)->completed &&
                     (other->peer == source->rank || other->peer == FORMAT_MPI_ANY) &&
                     (*item != receive || !got_nothing);
    }
    const struct operation *last = NULL;
    array_each (item, &source->operations) {
        if ((*item)->shown.kind != FORMAT_MPI_SEND || (*item)->shown.peer != own->rank)
            continue;
        accounted += !(*item)->shown.matched;
        if ((*item)->shown.matched && (!last || (*item)->at > last->at))
            last = *item;
    }
    return messages_with(source, own->rank).sent > accounted ? last : NULL;
}

static bool tag_fits(const struct operation *receive, const struct operation *send) {
    return receive->shown.tag == FORMAT_MPI_ANY || receive->shown.tag == send->shown.tag;
}

/* A thread that is stopped, as by a debugger, may have a message waiting for it. Its sender may be
 * so far ahead that the send is no longer recorded. */
static void match_by_counts(const struct world *world, const struct world_thread *thread) {
    for (size_t i = 0; i < thread->pending.count && i < COUNT_CHECKS_MAX; i++) {
        struct operation *receive = thread->pending.items[i];
        const struct operation *send = unreceived_send(world, thread, receive);
        if (send && send->shown.comm == receive->shown.comm && tag_fits(receive, send))
            receive->shown.matched = true;
    }
}

void world_match_messages(struct world *world) {
    struct queues queues = queue_sends(world, false);
    operation_list receives = list_receives(world);
    array_each (receive, &receives)
        if ((*receive)->completed)
            match(world, &queues, *receive);
    array_each (rank, &world->ranks)
        array_each (item, &rank->operations)
            (*item)->shown.matched |= is_forgotten(world, *item);
    array_each (receive, &receives)
        if (!(*receive)->completed)
            match(world, &queues, *receive);
    array_each (rank, &world->ranks)
        array_each (thread, &rank->threads)
            if (rank->last_seen - thread->last_ran > BLOCKED_SECONDS / 2)
                match_by_counts(world, thread);
    queues_free(&queues);
    array_free(&receives);
}

/* Returns an unmatched send that fits the receive, but for its communicator or its tag. */
static const struct operation *near_send(const struct queues *queues,
                                         const struct operation *receive) {
    return first_send(queues, receive, 0, receive->shown.tag)
               ?: first_send(queues, receive, receive->shown.comm, FORMAT_MPI_ANY);
}

static void guess_near_misses(struct world *world, const struct queues *queues,
                              const struct world_thread *thread) {
    for (size_t i = 0; i < thread->pending.count && i < COUNT_CHECKS_MAX; i++) {
        const struct operation *receive = thread->pending.items[i];
        if (!receive->hopeless || near_send(queues, receive))
            continue;
        const struct operation *send = unreceived_send(world, thread, receive);
        if (send && (send->shown.comm == receive->shown.comm) != tag_fits(receive, send))
            array_push(&world->near_misses, {receive, send, true});
    }
}

void world_find_near_misses(struct world *world) {
    struct queues queues = queue_sends(world, true);
    operation_list receives = list_receives(world);
    array_each (receive, &receives) {
        const struct operation *send = near_send(&queues, *receive);
        if (!(*receive)->completed && send && ((*receive)->hopeless || send->hopeless))
            array_push(&world->near_misses, {*receive, send, false});
    }
    array_each (rank, &world->ranks)
        array_each (thread, &rank->threads)
            guess_near_misses(world, &queues, thread);
    queues_free(&queues);
    array_free(&receives);
}
