#include "analysis/trace/worker.h"

/* A part's mark, once it has left its batch. A cause's is its index plus MARK_CAUSES. */
enum { MARK_QUEUED, MARK_NO_CAUSE, MARK_CAUSES };

/* A round's parts do not fit in the cache. */
enum { AHEAD = 12 };

#define EACH_PART(part, worker)                                                                    \
    for (size_t from_ = 0; from_ < (worker)->team->size; from_++)                                  \
        buffer_each (struct half, part, team_incoming((worker)->team, from_, BOX_PARTS))

void gathering_answer(struct worker *worker, const struct half *part, const struct half *cause) {
    struct gathering *gathering = &worker->gathering;
    if (!part->next) {
        waits_answer(worker, part, cause, WAIT_COLLECTIVE);
        return;
    }
    if (cause && cause != gathering->last_cause)
        *array_append(&gathering->causes) = *(gathering->last_cause = cause);
    gathering->marks.items[part->next] =
        cause ? (uint32_t)gathering->causes.count - 1 + MARK_CAUSES : MARK_NO_CAUSE;
}

/* Fills `batches` and `order`. */
static void sort_mail(struct worker *worker) {
    struct gathering *gathering = &worker->gathering;
    gathering->batches.count = gathering->marks.count = gathering->order.count = 0;
    array_push(&gathering->marks, 0);
    EACH_PART(part, worker) {
        struct queue_key key = {part->comm, .tag = part->tag};
        struct queue *entry = queues_find(&gathering->index, key, true);
        if (!entry->head) {
            array_push(&gathering->batches, {.key = key});
            entry->head = (uint32_t)gathering->batches.count;
        }
        gathering->batches.items[entry->head - 1].count++;
        *array_append(&gathering->marks) = entry->head - 1;
    }
    array_each (batch, &gathering->batches) {
        queues_remove(&gathering->index, queues_find(&gathering->index, batch->key, false));
        batch->end = (uint32_t)gathering->order.count;
        array_extend(&gathering->order, batch->count);
    }
    uint32_t place = 0;
    EACH_PART(part, worker) {
        uint32_t *mark = &gathering->marks.items[++place];
        gathering->order.items[gathering->batches.items[*mark].end++] =
            (struct gathering_part){part, place};
        *mark = MARK_QUEUED;
    }
}

/* Begins worker.parts. `queue` may be NULL. */
static void take_queued(struct worker *worker, struct queue *queue) {
    worker->parts.count = 0;
    if (!queue)
        return;
    while (queue->count) {
        struct half *part = array_append(&worker->parts);
        *part = *queues_pop(&worker->collectives, queue);
        part->next = 0;
    }
    queues_remove(&worker->collectives, queue);
}

static void take_fresh(struct worker *worker, size_t at) {
    const struct gathering_part *order = worker->gathering.order.items;
    if (at + AHEAD < worker->gathering.order.count) {
        __builtin_prefetch(order[at + AHEAD].half);
        __builtin_prefetch(&order[at + AHEAD].half->next);
    }
    struct half *part = array_append(&worker->parts);
    *part = *order[at].half;
    part->next = order[at].place;
}

/* Only damage gives a collective more parts than members; those begin another. */
static void take_batch(struct worker *worker, const struct gathering_batch *batch) {
    struct gathering *gathering = &worker->gathering;
    const struct job_group *group = job_group_of(worker->job, batch->key.comm);
    size_t at = batch->end - batch->count;
    for (; !group && at < batch->end; at++)
        gathering->marks.items[gathering->order.items[at].place] = MARK_NO_CAUSE;
    struct queue *queue = queues_find(&worker->collectives, batch->key, false);
    while (at < batch->end && (queue ? queue->count : 0) + batch->end - at >= group->count) {
        take_queued(worker, queue);
        queue = NULL;
        do
            take_fresh(worker, at++);
        while (worker->parts.count < group->count);
        gathering->last_cause = NULL;
        collectives_resolve(worker, group);
    }
    if (at < batch->end)
        queue = queues_find(&worker->collectives, batch->key, true);
    for (; at < batch->end; at++)
        queues_push(&worker->collectives, queue, gathering->order.items[at].half);
}

void gathering_take_mail(struct worker *worker) {
    struct gathering *gathering = &worker->gathering;
    sort_mail(worker);
    gathering->causes.count = 0;
    array_each (batch, &gathering->batches)
        take_batch(worker, batch);
    const uint32_t *mark = gathering->marks.items;
    EACH_PART(part, worker) {
        if (*++mark != MARK_QUEUED)
            waits_answer(worker, part,
                         *mark == MARK_NO_CAUSE ? NULL
                                                : &gathering->causes.items[*mark - MARK_CAUSES],
                         WAIT_COLLECTIVE);
    }
}

/* `living` has each group's members that may still come, plus 1, once they are counted. */
static bool is_hopeless(const struct worker *worker, const struct queue *queue, uint32_t *living) {
    const struct job *job = worker->job;
    const struct job_group *group = job_group_of(job, queue->comm);
    uint32_t *expected = &living[group - job->groups.items], come = 1;
    if (!*expected) {
        *expected = 1;
        for (uint32_t i = 0; i < group->count; i++)
            *expected += !worker_finished(worker, job->group_members.items[group->first + i] / 2);
    }
    if (*expected > group->count && group->count)
        return false;
    const struct half *halves = worker->collectives.halves.items;
    for (uint32_t at = queue->head; at; at = halves[at].next)
        come += !worker_finished(worker, halves[at].member);
    return come >= *expected;
}

void gathering_give_up(struct worker *worker) {
    struct queues *queues = &worker->collectives;
    if (!queues->count)
        return;
    uint32_t *living = memory_zeroed(worker->job->groups.count, sizeof *living);
    for (size_t i = 0; i < queues->slot_count; i++)
        if (queues->slots[i].used && is_hopeless(worker, &queues->slots[i], living))
            array_push(&worker->keys, queue_key_of(&queues->slots[i]));
    array_each (key, &worker->keys) {
        take_queued(worker, queues_find(queues, *key, false));
        collectives_resolve(worker, job_group_of(worker->job, key->comm));
    }
    worker->keys.count = 0;
    free(living);
}

void gathering_free(struct gathering *gathering) {
    queues_free(&gathering->index);
    array_free(&gathering->batches);
    array_free(&gathering->marks);
    array_free(&gathering->order);
    array_free(&gathering->causes);
}
