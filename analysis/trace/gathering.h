/* Brings the parts of each collective together, by communicator and ordinal. A round's parts come
 * member by member, are resolved collective by collective, and are answered member by member again,
 * because their holds and sums lie in memory in that order. Zeroed, it is empty. */
#ifndef ANALYSIS_TRACE_GATHERING_H
#define ANALYSIS_TRACE_GATHERING_H

#include "analysis/trace/queues.h"

/* The parts of one collective that a round brought. */
struct gathering_batch {
    struct queue_key key;
    uint32_t count, end; /* in `order` */
};

struct gathering_part {
    const struct half *half;
    uint32_t place; /* its number in the round's mail, from 1 */
};

struct gathering {
    struct queues index; /* only keys; `head` is an index of `batches`, plus 1 */
    ARRAY(struct gathering_batch) batches;
    ARRAY(struct gathering_part) order; /* by batch */
    ARRAY(uint32_t) marks;              /* by place: its batch, and later its answer */
    ARRAY(struct half) causes;
    const struct half *last_cause; /* among worker.parts, the one that was copied there last */
};

struct worker;

/* Takes the parts that the last exchange brought. */
void gathering_take_mail(struct worker *worker);

/* Ends the collectives whose absent members will never come. */
void gathering_give_up(struct worker *worker);

/* Answers one of worker.parts, whose `next` is its place, or 0. `cause` may be NULL. */
void gathering_answer(struct worker *worker, const struct half *part, const struct half *cause);
void gathering_free(struct gathering *gathering);

#endif
