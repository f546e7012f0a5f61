#include "analysis/trace/replay/wait_sums.h"

#include "common/order.h"

enum { FIRST_SLOTS = 8 };

_Static_assert(sizeof(struct wait_sum) == MEMORY_LINE_BYTES, "a sum fills one cache line");

/* A part of a wait that ends later has a time but no count. */
static bool is_used(const struct wait_sum *slot) {
    return slot->count || slot->time;
}

static inline struct wait_sum *slot_for(const struct wait_sums *sums, struct wait_key key) {
    for (uint32_t at = wait_sums_home(sums, key);; at = at + 1 < sums->slot_count ? at + 1 : 0) {
        struct wait_sum *slot = &sums->slots[at];
        if (!is_used(slot) || (slot->key.site == key.site && slot->key.kind == key.kind &&
                               slot->key.cause_site == key.cause_site))
            return slot;
    }
}

static void grow(struct wait_sums *sums) {
    struct wait_sums old = *sums;
    sums->slot_count = old.slot_count ? old.slot_count + old.slot_count / 2 : FIRST_SLOTS;
    sums->block = memory_zeroed((size_t)sums->slot_count + 1, MEMORY_LINE_BYTES);
    sums->slots = (void *)((char *)sums->block + -(uintptr_t)sums->block % MEMORY_LINE_BYTES);
    for (uint32_t i = 0; i < old.slot_count; i++)
        if (is_used(&old.slots[i]))
            *slot_for(sums, old.slots[i].key) = old.slots[i];
    free(old.block);
}

__attribute__((noinline)) static void insert(struct wait_sums *sums, const struct wait_sum *wait) {
    if (sums->count >= sums->slot_count - sums->slot_count / 4)
        grow(sums);
    struct wait_sum *sum = slot_for(sums, wait->key);
    *sum = *wait;
    sum->indirect.site = wait->indirect.time ? wait->indirect.site : 0;
    sums->count++;
}

void wait_sums_add(struct wait_sums *sums, const struct wait_sum *wait) {
    struct wait_sum *sum = sums->slots ? slot_for(sums, wait->key) : NULL;
    if (!sum || !is_used(sum))
        return insert(sums, wait);
    sum->count += wait->count;
    time_add(&sum->time, wait->time);
    sum->longest = wait->longest > sum->longest ? wait->longest : sum->longest;
    if (!wait->indirect.time)
        return;
    time_add(&sum->indirect.time, wait->indirect.time);
    if ((ORDER(wait->indirect.longest, sum->indirect.longest)
             ?: ORDER(sum->indirect.site, wait->indirect.site)) > 0) {
        sum->indirect.longest = wait->indirect.longest;
        sum->indirect.site = wait->indirect.site;
    }
}

static int compare_waits(const void *left, const void *right) {
    const struct wait_sum *a = left, *b = right;
    return ORDER(b->time, a->time) ?: memcmp(&a->key, &b->key, sizeof a->key);
}

void wait_sums_thin_out(struct wait_sums *sums, size_t most) {
    if (sums->count <= most || sums->count <= 2 * (size_t)sums->kept)
        return;
    wait_sum_array all = {0};
    wait_sums_move(sums, &all);
    array_sort(&all, compare_waits);
    for (size_t i = 0; i < all.count; i++) {
        if (i >= most / 2)
            all.items[i].key.cause_site = WORLD_NONE;
        wait_sums_add(sums, &all.items[i]);
    }
    sums->kept = sums->count;
    array_free(&all);
}

void wait_sums_move(struct wait_sums *sums, wait_sum_array *to) {
    for (uint32_t i = 0; i < sums->slot_count; i++)
        if (is_used(&sums->slots[i]))
            array_push(to, sums->slots[i]);
    free(sums->block);
    *sums = (struct wait_sums){0};
}
