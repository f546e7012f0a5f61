#include "libssrt/sdk/id_table.h"

#include "libssrt/sdk/signals.h"

#include <string.h>

enum { FIRST_CAPACITY = 256, MAX_CAPACITY = 1 << 19 };

static bool grow(struct id_table *table) {
    struct id_table grown = {.capacity = table->slots ? table->capacity * 2 : FIRST_CAPACITY,
                             .used = table->used};
    if (grown.capacity > MAX_CAPACITY)
        return false;
    grown.slots = ssrt_map(grown.capacity * sizeof *grown.slots);
    if (!grown.slots)
        return false;
    if (table->slots) {
        for (struct id_table_slot *old = table->slots; old < table->slots + table->capacity; old++)
            if (old->id)
                *id_table_slot(&grown, old->scope, old->key) = *old;
        ssrt_unmap(table->slots, table->capacity * sizeof *table->slots);
    }
    *table = grown;
    return true;
}

/* Grows the table, or else empties it. Signals are blocked meanwhile: a handler that jumped out
 * would leave the table pointing to unmapped memory. */
static bool make_room(struct id_table *table) {
    uint64_t mask = signal_mask_change(SIG_SETMASK, UINT64_MAX);
    if (!grow(table) && table->slots) {
        memset(table->slots, 0, table->capacity * sizeof *table->slots);
        table->used = 0;
    }
    signal_mask_change(SIG_SETMASK, mask);
    return table->slots;
}

void id_table_add(struct id_table *table, uint32_t scope, uint64_t key, uint32_t id) {
    if (table->used >= table->capacity / 2 && !make_room(table))
        return;
    *id_table_slot(table, scope, key) = (struct id_table_slot){key, scope, id};
    table->used++;
}
