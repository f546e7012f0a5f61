/* A hash table of queues, in which halves wait for their partners. A key takes memory only while
 * its queue exists. That matters because a program that puts its step number in its tags uses ever
 * new keys, and common/map.h cannot remove one. A zeroed table is empty. */
#ifndef ANALYSIS_TRACE_REPLAY_QUEUES_H
#define ANALYSIS_TRACE_REPLAY_QUEUES_H

#include "analysis/trace/replay/half.h"
#include "common/array.h"

struct queue_key {
    uint64_t comm;
    int32_t from, to, tag;
};

/* A pointer to a queue is valid until any queue is added or removed. The fields of its key are
 * listed one by one, so that it takes 32 bytes. */
struct queue {
    uint64_t comm;
    int32_t from, to, tag;
    uint32_t head, tail;
    uint32_t count : 31, used : 1;
};

struct queues {
    struct queue *slots;
    size_t slot_count, count;
    ARRAY(struct half) halves; /* of all queues; item 0 is unused */
    uint32_t free;             /* the head of a list of unused halves */
};

static inline size_t queues_home(const struct queues *queues, struct queue_key key) {
    uint64_t hash =
        (key.comm ^ (uint64_t)(uint32_t)key.from << 32 ^ (uint32_t)key.to) * 0x9e3779b97f4a7c15u;
    hash = (hash ^ hash >> 32 ^ (uint32_t)key.tag) * 0xd6e8feb86659fd93u;
    return hash >> 32 & (queues->slot_count - 1);
}

static inline struct queue *queues_slot(const struct queues *queues, struct queue_key key) {
    for (size_t at = queues_home(queues, key);; at = (at + 1) & (queues->slot_count - 1)) {
        struct queue *slot = &queues->slots[at];
        if (!slot->used ||
            !((slot->comm ^ key.comm) |
              (uint32_t)((slot->from ^ key.from) | (slot->to ^ key.to) | (slot->tag ^ key.tag))))
            return slot;
    }
}

void queues_grow(struct queues *queues);

/* Adds an unused half, when there is none. */
void queues_add_half(struct queues *queues);

/* Returns the key's queue. If it has none, `make` says whether to add one or to return NULL. */
static inline struct queue *queues_find(struct queues *queues, struct queue_key key, bool make) {
    if (4 * queues->count >= queues->slot_count)
        queues_grow(queues);
    struct queue *slot = queues_slot(queues, key);
    if (slot->used || !make)
        return slot->used ? slot : NULL;
    *slot = (struct queue){key.comm, key.from, key.to, key.tag, .used = 1};
    queues->count++;
    return slot;
}

/* The queue must be empty. */
void queues_remove(struct queues *queues, struct queue *queue);

static inline void queues_push(struct queues *queues, struct queue *queue,
                               const struct half *half) {
    if (__builtin_expect(!queues->free, 0))
        queues_add_half(queues);
    struct half *halves = queues->halves.items;
    uint32_t index = queues->free;
    queues->free = halves[index].next;
    __builtin_prefetch(&halves[queues->free].next, 1);
    halves[index] = *half;
    halves[index].next = 0;
    *(queue->count ? &halves[queue->tail].next : &queue->head) = index;
    queue->tail = index;
    queue->count++;
}

/* The result is valid until the next push. */
static inline const struct half *queues_pop(struct queues *queues, struct queue *queue) {
    uint32_t index = queue->head;
    struct half *half = &queues->halves.items[index];
    queue->head = half->next;
    queue->count--;
    half->next = queues->free;
    queues->free = index;
    return half;
}

void queues_free(struct queues *queues);

static inline struct queue_key queue_key_of(const struct queue *queue) {
    return (struct queue_key){queue->comm, queue->from, queue->to, queue->tag};
}

#endif
