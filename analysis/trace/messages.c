/* Matches sends with receives: the Nth of each on one communicator, pair of ranks and tag. */
#include "analysis/trace/worker.h"
#include "common/order.h"

#include <math.h>

/* Taken for the error of a clock that messages do not bound. */
#define UNKNOWN_ERROR_NS 1e6

void messages_list(struct worker *worker, const struct half *half, enum unmatched_reason reason) {
    if (half->kind == HALF_PROBE || !(half->flags & HALF_SELECTED) ||
        !worker_member(worker, half)->shown)
        return;
    struct findings *findings = &worker->findings;
    findings->counts.unmatched_sends += half->kind == HALF_SEND;
    findings->counts.unmatched_receives += half->kind == HALF_RECEIVE;
    struct found_unmatched_key key = {half->post_site, half->kind, reason, half->peer};
    bool added;
    size_t index = map_add(&worker->unmatched_index, &key, sizeof key, &added);
    if (added)
        array_push(&findings->unmatched, {.key = key, .tag = half->tag});
    struct found_unmatched *row = &findings->unmatched.items[index];
    row->tag = half->tag < row->tag ? half->tag : row->tag;
    row->count++;
    row->bytes += half->bytes;
}

static void messages_unmatched(struct worker *worker, const struct half *half,
                               enum unmatched_reason reason) {
    waits_answer(worker, half, NULL, WAIT_LATE_SENDER);
    messages_list(worker, half, reason);
}

static void leave_unmatched(struct worker *worker, const struct half *half) {
    uint32_t peer = job_member_of(worker->job, half->peer);
    const struct survey *survey =
        peer == JOB_NONE ? NULL : &worker->job->members.items[peer].survey;
    enum unmatched_reason reason = UNMATCHED_NO_PARTNER;
    if (!survey && half->peer != FORMAT_TRACE_ANY)
        reason = UNMATCHED_NO_FILE;
    else if (survey && survey_is_cut(survey))
        reason = UNMATCHED_PEER_CUT;
    messages_unmatched(worker, half, reason);
}

/* Whether the receive's send was never recorded, so that this one is for a later receive. */
static bool send_is_lost(const struct worker *worker, const struct half *send,
                         const struct half *receive) {
    uint32_t from = worker_member(worker, send)->clock, to = worker_member(worker, receive)->clock;
    const struct clock *clocks = worker->job->clocks.items;
    double error = from == to ? 0 : clocks[from].error + clocks[to].error;
    return (double)(send->posted - receive->done) > (isinf(error) ? UNKNOWN_ERROR_NS : error);
}

/* Whether damage took part of the receiver's trace between the two. */
static bool receive_is_lost(const struct worker *worker, const struct half *send,
                            const struct half *receive) {
    const struct job_member *member = worker_member(worker, receive);
    const uint64_t *resumed = member->survey.resumed.items;
    size_t after = order_first_after(member->survey.resumed.count, i,
                                     job_time(worker->job, member, resumed[i]) <= receive->posted);
    return after && send->posted < job_time(worker->job, member, resumed[after - 1]);
}

static void match(struct worker *worker, const struct half *send, const struct half *receive) {
    const struct job_member *from = worker_member(worker, send);
    const struct job_member *to = worker_member(worker, receive);
    struct findings *findings = &worker->findings;
    if (worker->order.facts && from->clock != to->clock && receive->done != HALF_NEVER &&
        (worker->order.fitted || !((send->flags | receive->flags) & HALF_SUSPECT)))
        clock_note(&findings->facts, from->clock, to->clock, send->posted, receive->done);
    waits_answer(worker, receive, send, WAIT_LATE_SENDER);
    if (receive->kind == HALF_PROBE)
        return;
    waits_answer(worker, send, receive, WAIT_LATE_RECEIVER);
    if (receive->done == HALF_NEVER && survey_is_cut(&to->survey)) {
        messages_list(worker, send, UNMATCHED_UNFINISHED);
        messages_list(worker, receive, UNMATCHED_UNFINISHED);
        return;
    }
    findings->counts.matched += receive->flags & HALF_SELECTED && (from->shown || to->shown);
    findings->counts.backwards += receive->done < send->posted;
    if (worker->visit)
        visit_message(worker->visit, send, receive);
}

enum { SEND_SPENT = 1, RECEIVE_SPENT = 2 };

static int meet(struct worker *worker, const struct half *send, const struct half *receive) {
    if (worker->order.fitted && (send->flags | receive->flags) & HALF_SUSPECT) {
        if (send_is_lost(worker, send, receive)) {
            messages_unmatched(worker, receive, UNMATCHED_PEER_CUT);
            return RECEIVE_SPENT;
        }
        if (receive_is_lost(worker, send, receive)) {
            messages_unmatched(worker, send, UNMATCHED_PEER_CUT);
            return SEND_SPENT;
        }
    }
    match(worker, send, receive);
    return receive->kind == HALF_PROBE ? RECEIVE_SPENT : SEND_SPENT | RECEIVE_SPENT;
}

/* The halves of a channel are taken soon after one another, but long after they came. */
static void move_on(struct worker *worker, struct queue *queue) {
    queues_pop(&worker->messages, queue);
    if (!queue->count)
        return;
    const struct half *halves = worker->messages.halves.items, *head = &halves[queue->head];
    if (head->hold && worker_owns(worker, head->member))
        worker_fetch_hold(worker, head->hold);
    __builtin_prefetch(&halves[head->next]);
    __builtin_prefetch(&halves[head->next].next);
}

void messages_take(struct worker *worker, const struct half *half) {
    uint32_t peer = job_member_of(worker->job, half->peer);
    bool sends = half->kind == HALF_SEND;
    if (peer == JOB_NONE || half->tag == FORMAT_TRACE_ANY) {
        leave_unmatched(worker, half);
        return;
    }
    struct queues *queues = &worker->messages;
    struct queue *queue =
        queues_find(queues,
                    (struct queue_key){half->comm, (int32_t)(sends ? half->member : peer),
                                       (int32_t)(sends ? peer : half->member), half->tag},
                    true);
    bool spent = false;
    while (!spent && queue->count) {
        const struct half *head = &queues->halves.items[queue->head];
        if ((head->kind == HALF_SEND) == sends)
            break;
        int outcome = sends ? meet(worker, half, head) : meet(worker, head, half);
        spent = outcome & (sends ? SEND_SPENT : RECEIVE_SPENT);
        if (outcome & (sends ? RECEIVE_SPENT : SEND_SPENT))
            move_on(worker, queue);
    }
    if (!spent && worker_finished(worker, peer))
        leave_unmatched(worker, half);
    else if (!spent)
        queues_push(queues, queue, half);
    if (!queue->count)
        queues_remove(queues, queue);
}

void messages_give_up(struct worker *worker) {
    struct queues *queues = &worker->messages;
    for (size_t i = 0; i < queues->slot_count; i++)
        while (queues->slots[i].used && queues->slots[i].count)
            leave_unmatched(worker, queues_pop(queues, &queues->slots[i]));
}
