/* Finds the wait states. Once every half that a call completed has its answer, the call has at most
 * one wait: for the partner that came last. */
#ifndef ANALYSIS_TRACE_REPLAY_WAITS_H
#define ANALYSIS_TRACE_REPLAY_WAITS_H

#include "analysis/trace/replay/worker.h"

struct answer {
    uint32_t waiting;
    uint32_t kind; /* enum wait_kind */
    struct cause cause;
};

/* Adds a call to worker.waiting, and returns its index. */
INLINE uint32_t waits_begin(struct worker *worker, const struct dated_call *call) {
    uint32_t index = worker->free_waiting;
    if (index) {
        worker->free_waiting = worker->waiting.items[index].unanswered;
        worker_prefetch_call(worker, worker->free_waiting);
    } else {
        array_extend(&worker->waiting, worker->waiting.count ? 1 : 2);
        index = (uint32_t)worker->waiting.count - 1;
    }
    struct waiting_call *waiting = &worker->waiting.items[index];
    waiting->start = waiting->arrival.time = waiting->receiver.time = call->waiting_since;
    waiting->site = call->site;
    waiting->unanswered = 0;
    waiting->startup = call->startup;
    return index;
}

/* Records the wait of a call that has all its answers, if it has one. */
void waits_record(struct worker *worker, const struct waiting_call *waiting);

/* Takes the answer for a call of this worker. A tie goes to the higher site, and then kind. */
INLINE void waits_take(struct worker *worker, struct answer answer) {
    struct waiting_call *waiting = &worker->waiting.items[answer.waiting];
    bool arrives = answer.kind != WAIT_LATE_RECEIVER;
    struct cause *latest = arrives ? &waiting->arrival : &waiting->receiver;
    if (answer.cause.time > latest->time ||
        (answer.cause.time == latest->time &&
         (answer.cause.site != latest->site ? answer.cause.site > latest->site
                                            : arrives && answer.kind > waiting->arrival_kind))) {
        *latest = answer.cause;
        if (arrives)
            waiting->arrival_kind = (uint8_t)answer.kind;
    }
    if (--waiting->unanswered)
        return;
    if (waiting->arrival.time > waiting->start || waiting->receiver.time > waiting->start)
        waits_record(worker, waiting);
    waiting->unanswered = worker->free_waiting;
    worker->free_waiting = answer.waiting;
}

/* Tells the call that completed `half` about its partner, `cause`, which is NULL if it has none.
 * Each half must get exactly one answer. */
INLINE void waits_answer(struct worker *worker, const struct half *half, const struct half *cause,
                         enum wait_kind kind) {
    if (!half->waiting)
        return;
    struct answer answer = {half->waiting, kind, .cause.time = -HALF_NEVER};
    /* A send that ended before its receive was posted did not wait for it. */
    if (cause && (kind != WAIT_LATE_RECEIVER || cause->posted <= half->done))
        answer.cause = (struct cause){cause->posted < half->done ? cause->posted : half->done,
                                      cause->post_site, cause->held_up};
    if (__builtin_expect(worker_reads(worker, half->member), 1))
        waits_take(worker, answer);
    else
        buffer_push(worker_outgoing(worker, worker->owners[half->member], TOPIC_ANSWERS),
                    struct answer, answer);
}

/* Takes the answers and the blame that the last exchange brought from one worker. */
void waits_receive(struct worker *worker, size_t from);

/* To be called once all of a round's answers have come. */
void waits_end_round(struct worker *worker);

/* Moves the member's waits and blamed samples to the totals. */
void waits_finish(struct worker *worker, struct local_member *local);

#endif
