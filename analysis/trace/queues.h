/* Halves of operations, queued by key until their partners come. A key takes memory only while its
 * queue exists, because programs that count steps in their tags have no end of keys; common/map.h
 * cannot forget one. Zeroed, it is empty. */
#ifndef ANALYSIS_TRACE_QUEUES_H
#define ANALYSIS_TRACE_QUEUES_H

#include "analysis/trace/kinds.h"
#include "common/array.h"

/* Later than any time. */
#define HALF_NEVER (INT64_C(1) << 62)

enum {
    HALF_SELECTED = 1,      /* the last call that is known of it is */
    HALF_POST_SELECTED = 2, /* the call that began it is */
    HALF_SUSPECT = 4,       /* its trace was interrupted before it */
    HALF_GIVES = 8,         /* in a collective: others cannot end before it begins */
    HALF_NEEDS = 16,        /* it cannot end before those that give have begun */
};

/* The MPI call that kept a thread from posting sooner, if any did. Nanoseconds before the posting.
 */
struct detour {
    float start, end;
    uint32_t site;
};

struct half {
    int64_t posted; /* the start of the call that began it */
    int64_t done;   /* the end of the call that completed it, or HALF_NEVER */
    uint64_t comm, bytes;
    uint32_t member, post_site, done_site;
    uint32_t hold; /* of the completing call, on the member's worker; 0 if it wants no answer */
    int32_t peer, tag;
    struct detour detour;
    uint8_t kind; /* enum half_kind */
    uint8_t flags;
    uint32_t next; /* in its queue */
};

struct queue_key {
    uint64_t comm;
    int32_t from, to, tag;
};

/* A pointer to one is valid until a queue is made or removed. */
struct queue {
    uint64_t comm;
    int32_t from, to, tag;
    uint32_t head, tail;
    uint32_t used : 1, count : 31;
};

struct queues {
    struct queue *slots;
    size_t slot_count, count;
    ARRAY(struct half) halves; /* the first is unused */
    uint32_t free;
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

/* NULL if there is none and `make` is false. */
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
void queues_push(struct queues *queues, struct queue *queue, const struct half *half);

/* The half is valid until the next push. */
const struct half *queues_pop(struct queues *queues, struct queue *queue);
void queues_free(struct queues *queues);

static inline struct queue_key queue_key_of(const struct queue *queue) {
    return (struct queue_key){queue->comm, queue->from, queue->to, queue->tag};
}

#endif
