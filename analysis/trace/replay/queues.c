#include "analysis/trace/replay/queues.h"

void queues_grow(struct queues *queues) {
    struct queue *old = queues->slots;
    size_t count = queues->slot_count;
    queues->slot_count = count ? 2 * count : 64;
    queues->slots = memory_zeroed(queues->slot_count, sizeof *old);
    for (size_t i = 0; i < count; i++)
        if (old[i].used)
            *queues_slot(queues, queue_key_of(&old[i])) = old[i];
    free(old);
}

/* Moves later entries back into the hole, so that no search stops before it reaches its key. */
void queues_remove(struct queues *queues, struct queue *queue) {
    size_t mask = queues->slot_count - 1, hole = (size_t)(queue - queues->slots);
    for (size_t at = (hole + 1) & mask; queues->slots[at].used; at = (at + 1) & mask) {
        size_t home = queues_home(queues, queue_key_of(&queues->slots[at]));
        if (((at - home) & mask) >= ((at - hole) & mask)) {
            queues->slots[hole] = queues->slots[at];
            hole = at;
        }
    }
    queues->slots[hole].used = 0;
    queues->count--;
}

void queues_add_half(struct queues *queues) {
    array_extend(&queues->halves, queues->halves.count ? 1 : 2);
    queues->free = (uint32_t)queues->halves.count - 1;
}

void queues_free(struct queues *queues) {
    free(queues->slots);
    array_free(&queues->halves);
}
