/* A hash table that gives ids to pairs of numbers. Unlike common/map.h it needs no allocator, so
 * it is async-signal-safe. A zeroed one is empty; its user keeps other threads out. */
#ifndef LIBSSRT_STACK_NUMBERING_H
#define LIBSSRT_STACK_NUMBERING_H

#include "libssrt/recorder.h"

struct numbering_slot {
    uint64_t key;
    uint32_t scope;
    uint32_t id; /* 0 in a free slot */
};

struct numbering {
    struct numbering_slot *slots;
    uint32_t capacity, used;
};

static inline struct numbering_slot *numbering_slot(const struct numbering *table, uint32_t scope,
                                                    uint64_t key) {
    for (uint32_t at = ssrt_table_hash(key, scope);; at++) {
        struct numbering_slot *slot = &table->slots[at & (table->capacity - 1)];
        if ((slot->key == key && slot->scope == scope) || !slot->id)
            return slot;
    }
}

/* 0 if the pair has no id. */
static inline uint32_t numbering_find(const struct numbering *table, uint32_t scope, uint64_t key) {
    return table->slots ? numbering_slot(table, scope, key)->id : 0;
}

/* Adds a pair that has no id. A table that may not or cannot grow forgets all others first. */
void numbering_add(struct numbering *table, uint32_t scope, uint64_t key, uint32_t id);

#endif
