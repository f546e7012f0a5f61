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

void queues_push(struct queues *queues, struct queue *queue, const struct half *half) {
    uint32_t index = queues->free;
    if (index) {
        queues->free = queues->halves.items[index].next;
    } else {
        array_extend(&queues->halves, queues->halves.count ? 1 : 2);
        index = (uint32_t)queues->halves.count - 1;
    }
    queues->halves.items[index] = *half;
    queues->halves.items[index].next = 0;
    *(queue->count ? &queues->halves.items[queue->tail].next : &queue->head) = index;
    queue->tail = index;
    queue->count++;
}

const struct half *queues_pop(struct queues *queues, struct queue *queue) {
    uint32_t index = queue->head;
    struct half *half = &queues->halves.items[index];
    queue->head = half->next;
    queue->count--;
    half->next = queues->free;
    queues->free = index;
    return half;
}

void queues_free(struct queues *queues) {
    free(queues->slots);
    array_free(&queues->halves);
}
