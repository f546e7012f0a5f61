/* Matches sends with receives. For each communicator, sender, receiver and tag, the Nth send goes
 * with the Nth receive. */
#include "analysis/trace/replay/waits.h"
#include "common/order.h"

#include <math.h>

/* The error that is assumed for a clock when the messages give no bound. */
#define UNKNOWN_ERROR_NS 1e6

void messages_count_unmatched(struct worker *worker, const struct half *half,
                              enum unmatched_reason reason) {
    if (half->kind == HALF_PROBE || !(half->flags & HALF_SELECTED) ||
        !worker_member(worker, half)->shown)
        return;
    struct replay_totals *totals = worker->totals;
    totals->counts.unmatched_sends += half->kind == HALF_SEND;
    totals->counts.unmatched_receives += half->kind == HALF_RECEIVE;
    struct unmatched_key key = {half->post_site, half->kind, reason, half->peer};
    bool added;
    size_t index = map_add(&worker->unmatched, &key, sizeof key, &added);
    if (added)
        array_push(&totals->unmatched, {.key = key, .tag = half->tag});
    struct unmatched_sum *row = &totals->unmatched.items[index];
    row->tag = half->tag < row->tag ? half->tag : row->tag;
    row->count++;
    row->bytes += half->bytes;
}

__attribute__((cold, noinline)) static void
answer_unmatched(struct worker *worker, const struct half *half, enum unmatched_reason reason) {
    waits_answer(worker, half, NULL, WAIT_LATE_SENDER);
    dependencies_unknown(worker, half);
    messages_count_unmatched(worker, half, reason);
}

__attribute__((cold, noinline)) static void leave_unmatched(struct worker *worker,
                                                            const struct half *half) {
    uint32_t peer = world_member_of(worker->world, half->peer);
    const struct rank_index *index =
        peer == WORLD_NONE ? NULL : &worker->world->members.items[peer].index;
    enum unmatched_reason reason = UNMATCHED_NO_PARTNER;
    if (!index && half->peer != FORMAT_TRACE_ANY)
        reason = UNMATCHED_NO_FILE;
    else if (index && index_is_cut(index))
        reason = UNMATCHED_PEER_CUT;
    answer_unmatched(worker, half, reason);
}

/* Whether the send began after the receive ended. Then the receive's own send is missing from the
 * trace, and this send belongs to a later receive. */
static bool send_is_lost(const struct worker *worker, const struct half *send,
                         const struct half *receive) {
    uint32_t from = worker_member(worker, send)->clock, to = worker_member(worker, receive)->clock;
    const struct clock *clocks = worker->world->clocks.items;
    double error = from == to ? 0 : clocks[from].error + clocks[to].error;
    return (double)(send->posted - receive->done) > (isinf(error) ? UNKNOWN_ERROR_NS : error);
}

/* Whether the receiver's trace has a gap between the send and this receive. Then the send's own
 * receive is taken to be lost in that gap. */
static bool receive_is_lost(const struct worker *worker, const struct half *send,
                            const struct half *receive) {
    const struct world_member *member = worker_member(worker, receive);
    const uint64_t *resumed = member->index.resumed.items;
    size_t after =
        order_first_after(member->index.resumed.count, i,
                          world_time(worker->world, member, resumed[i]) <= receive->posted);
    return after && send->posted < world_time(worker->world, member, resumed[after - 1]);
}

INLINE void match(struct worker *worker, const struct half *send, const struct half *receive) {
    const struct world_member *from = worker_member(worker, send);
    const struct world_member *to = worker_member(worker, receive);
    struct replay_totals *totals = worker->totals;
    if (worker->options.note_delays && from->clock != to->clock && receive->done != HALF_NEVER &&
        (worker->options.fitted || !((send->flags | receive->flags) & HALF_SUSPECT)))
        clock_delays_note(&totals->delays, from->clock, to->clock, send->posted, receive->done);
    dependencies_of_message(worker, send, receive);
    waits_answer(worker, receive, send, WAIT_LATE_SENDER);
    if (receive->kind == HALF_PROBE)
        return;
    waits_answer(worker, send, receive, WAIT_LATE_RECEIVER);
    if (receive->done == HALF_NEVER && index_is_cut(&to->index)) {
        messages_count_unmatched(worker, send, UNMATCHED_UNFINISHED);
        messages_count_unmatched(worker, receive, UNMATCHED_UNFINISHED);
        return;
    }
    totals->counts.matched += receive->flags & HALF_SELECTED && (from->shown || to->shown);
    totals->counts.backwards += receive->done < send->posted;
    if (worker->observer)
        worker->observer->message(worker->observer->context, send, receive);
}

enum { SEND_SPENT = 1, RECEIVE_SPENT = 2 };

/* Pairs the oldest send with the oldest receive, unless a gap in a trace has put them out of step.
 * Returns which of the two are used up. A probe leaves the send for the real receive. */
INLINE int pair_up(struct worker *worker, const struct half *send, const struct half *receive) {
    if (__builtin_expect((send->flags | receive->flags) & HALF_SUSPECT, 0) &&
        worker->options.fitted) {
        if (send_is_lost(worker, send, receive)) {
            answer_unmatched(worker, receive, UNMATCHED_PEER_CUT);
            return RECEIVE_SPENT;
        }
        if (receive_is_lost(worker, send, receive)) {
            answer_unmatched(worker, send, UNMATCHED_PEER_CUT);
            return SEND_SPENT;
        }
    }
    match(worker, send, receive);
    return receive->kind == HALF_PROBE ? RECEIVE_SPENT : SEND_SPENT | RECEIVE_SPENT;
}

/* Removes the head of a queue, and prefetches the next. A queue's halves are taken in quick
 * succession, but so long after they were queued that they have left the cache. */
INLINE void pop_and_prefetch(struct worker *worker, struct queue *queue) {
    queues_pop(&worker->messages, queue);
    if (!queue->count)
        return;
    const struct half *halves = worker->messages.halves.items, *head = &halves[queue->head];
    if (head->waiting && worker_reads(worker, head->member))
        worker_prefetch_call(worker, head->waiting);
    __builtin_prefetch(&halves[head->next]);
    __builtin_prefetch(&halves[head->next].next);
}

/* `peer` is the member at the half's other end. */
INLINE struct queue_key key_of(const struct half *half, uint32_t peer, bool sends) {
    return (struct queue_key){half->comm, (int32_t)(sends ? half->member : peer),
                              (int32_t)(sends ? peer : half->member), half->tag};
}

void messages_prefetch(const struct worker *worker, const struct half *half) {
    const struct queues *queues = &worker->messages;
    uint32_t peer = world_member_of(worker->world, half->peer);
    if (queues->slots)
        __builtin_prefetch(
            &queues->slots[queues_home(queues, key_of(half, peer, half->kind == HALF_SEND))]);
}

INLINE void take(struct worker *worker, const struct half *half, uint32_t peer, bool sends) {
    struct queues *queues = &worker->messages;
    struct queue *queue = queues_find(queues, key_of(half, peer, sends), true);
    bool spent = false;
    while (!spent && queue->count) {
        const struct half *head = &queues->halves.items[queue->head];
        if ((head->kind == HALF_SEND) == sends)
            break;
        int outcome = sends ? pair_up(worker, half, head) : pair_up(worker, head, half);
        spent = outcome & (sends ? SEND_SPENT : RECEIVE_SPENT);
        if (outcome & (sends ? RECEIVE_SPENT : SEND_SPENT))
            pop_and_prefetch(worker, queue);
    }
    if (!spent && worker_finished(worker, peer))
        leave_unmatched(worker, half);
    else if (!spent)
        queues_push(queues, queue, half);
    if (!queue->count)
        queues_remove(queues, queue);
}

void messages_take(struct worker *worker, const struct half *half) {
    uint32_t peer = world_member_of(worker->world, half->peer);
    if (peer == WORLD_NONE || half->tag == FORMAT_TRACE_ANY)
        leave_unmatched(worker, half);
    else if (half->kind == HALF_SEND)
        take(worker, half, peer, true);
    else
        take(worker, half, peer, false);
}

void messages_give_up(struct worker *worker) {
    struct queues *queues = &worker->messages;
    for (size_t i = 0; i < queues->slot_count; i++)
        while (queues->slots[i].used && queues->slots[i].count)
            leave_unmatched(worker, queues_pop(queues, &queues->slots[i]));
}
