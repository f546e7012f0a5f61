/* A hash table that maps a pair of numbers (a scope and a key) to an id. Unlike common/map.h it
 * needs no allocator, so it is async-signal-safe. A zeroed table is empty. The caller must keep
 * other threads out. A module that uses it compiles base/id_table.c in. */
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

/* Returns the pair's id, or 0 if it has none. */
static inline uint32_t id_table_find(const struct id_table *table, uint32_t scope, uint64_t key) {
    return table->slots ? id_table_slot(table, scope, key)->id : 0;
}

/* Adds a pair that is not in the table. If the table is full and cannot grow, it is emptied
 * first. */
void id_table_add(struct id_table *table, uint32_t scope, uint64_t key, uint32_t id);

#endif
