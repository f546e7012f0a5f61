/* Brings the parts of each collective together, by communicator and ordinal. A round's parts arrive
 * member by member. They are resolved collective by collective, and then answered member by member
 * again, because the waiting calls and the sums of waits lie in memory in that order. */
#include "analysis/trace/replay/waits.h"

/* A part's answer, in grouping.marks. MARK_CAUSES + i stands for item i of grouping.causes. */
enum { MARK_QUEUED, MARK_NO_CAUSE, MARK_CAUSES };

/* A round's parts do not fit in the cache, so each is prefetched this many parts ahead. */
enum { AHEAD = 12 };

#define EACH_PART(part, worker)                                                                    \
    for (size_t from_ = 0; from_ < (worker)->team->size; from_++)                                  \
        buffer_each (struct half, part, team_incoming((worker)->team, from_, TOPIC_PARTS))

/* In worker.parts, `next` is the place of a part that came in this round, whose answer is put off.
 * It is 0 for a part from an earlier round. */
static void answer_part(struct worker *worker, const struct half *part, const struct half *cause) {
    struct grouping *grouping = &worker->grouping;
    if (!part->next) {
        waits_answer(worker, part, cause, WAIT_COLLECTIVE);
        return;
    }
    if (cause && cause != grouping->last_cause)
        *array_append(&grouping->causes) = *(grouping->last_cause = cause);
    grouping->marks.items[part->next] =
        cause ? (uint32_t)grouping->causes.count - 1 + MARK_CAUSES : MARK_NO_CAUSE;
}

/* Returns the number of a part's batch, which it adds if need be. Members usually call the same
 * collectives in the same order, so the caller can guess it. */
static inline uint32_t batch_of(struct grouping *grouping, const struct half *part,
                                uint32_t guess) {
    const struct batch *batches = grouping->batches.items;
    if (guess < grouping->batches.count && batches[guess].key.comm == part->comm &&
        batches[guess].key.tag == part->tag)
        return guess;
    struct queue_key key = {part->comm, .tag = part->tag};
    struct queue *entry = queues_find(&grouping->numbers, key, true);
    if (!entry->head) {
        array_push(&grouping->batches, {.key = key});
        entry->head = (uint32_t)grouping->batches.count;
    }
    return entry->head - 1;
}

/* Fills `batches` and `order`, with a counting sort of this round's parts. */
static void sort_parts(struct worker *worker) {
    struct grouping *grouping = &worker->grouping;
    grouping->batches.count = grouping->marks.count = grouping->order.count = 0;
    array_push(&grouping->marks, 0);
    uint32_t number = 0;
    EACH_PART(part, worker) {
        __builtin_prefetch(&part[AHEAD].comm);
        __builtin_prefetch(&part[AHEAD].tag);
        number = batch_of(grouping, part, number + 1);
        grouping->batches.items[number].count++;
        *array_append(&grouping->marks) = number;
    }
    array_each (batch, &grouping->batches) {
        queues_remove(&grouping->numbers, queues_find(&grouping->numbers, batch->key, false));
        batch->end = (uint32_t)grouping->order.count;
        array_extend(&grouping->order, batch->count);
    }
    uint32_t place = 0;
    EACH_PART(part, worker) {
        uint32_t *mark = &grouping->marks.items[++place];
        grouping->order.items[grouping->batches.items[*mark].end++] =
            (struct placed_part){part, place};
        *mark = MARK_QUEUED;
    }
}

/* Replaces worker.parts with the parts that earlier rounds left in a queue, which may be NULL. */
static void take_queued(struct worker *worker, struct queue *queue) {
    worker->parts.count = 0;
    if (!queue)
        return;
    while (queue->count) {
        struct half *part = array_append(&worker->parts);
        *part = *queues_pop(&worker->grouping.earlier, queue);
        part->next = 0;
    }
    queues_remove(&worker->grouping.earlier, queue);
}

static void take_fresh(struct worker *worker, size_t at) {
    const struct placed_part *order = worker->grouping.order.items;
    if (at + AHEAD < worker->grouping.order.count) {
        __builtin_prefetch(order[at + AHEAD].half);
        __builtin_prefetch(&order[at + AHEAD].half->next);
    }
    struct half *part = array_append(&worker->parts);
    *part = *order[at].half;
    part->next = order[at].place;
}

/* Resolves the collective if all its parts are there, and otherwise queues them. In a damaged trace
 * it can have more parts than members, and the extra ones then count as another collective. */
static void take_batch(struct worker *worker, const struct batch *batch) {
    struct grouping *grouping = &worker->grouping;
    const struct world_group *group = world_group_of(worker->world, batch->key.comm);
    size_t at = batch->end - batch->count;
    for (; !group && at < batch->end; at++)
        grouping->marks.items[grouping->order.items[at].place] = MARK_NO_CAUSE;
    struct queue *queue = queues_find(&worker->grouping.earlier, batch->key, false);
    while (at < batch->end &&
           (queue ? queue->count : 0) + batch->end - at >= group->members.count) {
        take_queued(worker, queue);
        queue = NULL;
        do
            take_fresh(worker, at++);
        while (worker->parts.count < group->members.count);
        grouping->last_cause = NULL;
        collectives_resolve(worker, group, answer_part);
    }
    if (at < batch->end)
        queue = queues_find(&worker->grouping.earlier, batch->key, true);
    for (; at < batch->end; at++)
        queues_push(&worker->grouping.earlier, queue, grouping->order.items[at].half);
}

void grouping_receive(struct worker *worker) {
    struct grouping *grouping = &worker->grouping;
    sort_parts(worker);
    grouping->causes.count = 0;
    array_each (batch, &grouping->batches)
        take_batch(worker, batch);
    const uint32_t *mark = grouping->marks.items;
    EACH_PART(part, worker) {
        __builtin_prefetch(&part[AHEAD]);
        if (*++mark != MARK_QUEUED)
            waits_answer(worker, part,
                         *mark == MARK_NO_CAUSE ? NULL
                                                : &grouping->causes.items[*mark - MARK_CAUSES],
                         WAIT_COLLECTIVE);
    }
}

/* Whether every member that is absent from a queued collective has finished. `living` caches, for
 * each group, the number of its members that have not finished, plus 1. */
static bool is_hopeless(const struct worker *worker, const struct queue *queue, uint32_t *living) {
    const struct world *world = worker->world;
    const struct world_group *group = world_group_of(world, queue->comm);
    uint32_t *expected = &living[group - world->groups.items], come = 1;
    if (!*expected) {
        *expected = 1;
        for (uint32_t i = 0; i < group->members.count; i++)
            *expected += !worker_finished(worker, group->members.items[i].number);
    }
    if (*expected > group->members.count && group->members.count)
        return false;
    const struct half *halves = worker->grouping.earlier.halves.items;
    for (uint32_t at = queue->head; at; at = halves[at].next)
        come += !worker_finished(worker, halves[at].member);
    return come >= *expected;
}

void grouping_give_up(struct worker *worker) {
    struct queues *queues = &worker->grouping.earlier;
    if (!queues->count)
        return;
    uint32_t *living = memory_zeroed(worker->world->groups.count, sizeof *living);
    for (size_t i = 0; i < queues->slot_count; i++)
        if (queues->slots[i].used && is_hopeless(worker, &queues->slots[i], living))
            array_push(&worker->keys, queue_key_of(&queues->slots[i]));
    array_each (key, &worker->keys) {
        take_queued(worker, queues_find(queues, *key, false));
        collectives_resolve(worker, world_group_of(worker->world, key->comm), answer_part);
    }
    worker->keys.count = 0;
    free(living);
}

void grouping_free(struct grouping *grouping) {
    queues_free(&grouping->earlier);
    queues_free(&grouping->numbers);
    array_free(&grouping->batches);
    array_free(&grouping->marks);
    array_free(&grouping->order);
    array_free(&grouping->causes);
}
