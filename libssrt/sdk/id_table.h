/* A hash table that gives ids to pairs of numbers. Unlike common/map.h it needs no allocator, so
 * it is async-signal-safe. A zeroed one is empty; its user keeps other threads out. */
#ifndef LIBSSRT_SDK_ID_TABLE_H
#define LIBSSRT_SDK_ID_TABLE_H

#include "libssrt/sdk/recorder.h"

struct id_table_slot {
    uint64_t key;
    uint32_t scope;
    uint32_t id; /* 0 in a free slot */
};

struct id_table {
    struct id_table_slot *slots;
    uint32_t capacity, used;
};

static inline struct id_table_slot *id_table_slot(const struct id_table *table, uint32_t scope,
                                                  uint64_t key) {
    for (uint32_t at = ssrt_table_hash(key, scope);; at++) {
        struct id_table_slot *slot = &table->slots[at & (table->capacity - 1)];
        if ((slot->key == key && slot->scope == scope) || !slot->id)
            return slot;
    }
}

/* 0 if the pair has no id. */
static inline uint32_t id_table_find(const struct id_table *table, uint32_t scope, uint64_t key) {
    return table->slots ? id_table_slot(table, scope, key)->id : 0;
}

/* Adds a pair that has no id. A table that may not or cannot grow forgets all others first. */
void id_table_add(struct id_table *table, uint32_t scope, uint64_t key, uint32_t id);

#endif
