/* Remembers the sampled pages of the whole process by address, at most one in each MiB, with the
 * stack that first touched each. Threads share it without a lock: a race can only credit a sample
 * to the wrong one of two stacks. Everything but pages_start() is async-signal-safe. */
#ifndef LIBSSRT_CAPTURE_NUMA_PAGES_H
#define LIBSSRT_CAPTURE_NUMA_PAGES_H

#include <stdbool.h>
#include <stdint.h>

/* Zeroed, it is no page. */
struct page {
    uintptr_t address;
    uint64_t origin; /* as for format_uses_key() */
    uint32_t node;   /* where it was put */
    bool is_huge;
};

/* Returns false if there is no memory. */
bool pages_start(void);
void pages_forget_all(void);

/* Adds a page that stands for the new memory from `start` to `end`, and forgets what was there. */
void pages_add(struct page page, uintptr_t start, uintptr_t end);

/* The nearest page at or above an address, and the nearest below it. Neither is further away than
 * the next sample of the same array could be. */
struct page pages_above(uintptr_t address);
struct page pages_below(uintptr_t address);

/* Picks one of the pages by a random number. */
struct page pages_pick(uint32_t random);

#endif
