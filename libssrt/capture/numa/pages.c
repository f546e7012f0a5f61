#include "libssrt/capture/numa/pages.h"

#include "libssrt/capture/numa/numa.h"

#include <sys/mman.h>

/* Each MiB of addresses has one slot, which it shares with those a multiple of 256 GiB away. */
enum { STEP_BITS = 20, SLOTS = 1 << 18 };

/* How many MiB may lie between two samples of one array. */
enum { REACH = 5, HUGE_REACH = 32 };

/* A slot's `where` is the page's address, with these flags and the node in its low bits. */
enum { IS_HUGE = FORMAT_NUMA_NODES, IS_LISTED = 2 * IS_HUGE, LOW_BITS = 2 * IS_LISTED - 1 };

static struct pages {
    struct slot {
        uint64_t where, origin;
    } slots[SLOTS];
    uint32_t count, listed[SLOTS]; /* the slots that have ever been used */
} * pages;

bool pages_start(void) {
    pages = ssrt_map(sizeof *pages);
    if (pages) /* little of it is ever touched */
        sys(madvise, pages, sizeof *pages, MADV_NOHUGEPAGE);
    return pages;
}

void pages_forget_all(void) {
    sys(madvise, pages, sizeof *pages, MADV_DONTNEED);
}

static struct page page_in(uintptr_t step) {
    const struct slot *slot = &pages->slots[step % SLOTS];
    uint64_t where = __atomic_load_n(&slot->where, __ATOMIC_RELAXED);
    return (struct page){where & ~(uint64_t)LOW_BITS,
                         __atomic_load_n(&slot->origin, __ATOMIC_RELAXED),
                         where % FORMAT_NUMA_NODES, where & IS_HUGE};
}

void pages_add(struct page page, uintptr_t start, uintptr_t end) {
    for (uintptr_t step = start >> STEP_BITS; step <= (end - 1) >> STEP_BITS; step++) {
        struct page old = page_in(step);
        if (old.address >= start && old.address < end && old.origin != page.origin)
            __atomic_store_n(&pages->slots[step % SLOTS].origin, 0, __ATOMIC_RELAXED);
    }
    uint32_t index = (page.address >> STEP_BITS) % SLOTS;
    uint64_t where =
        (page.address & ~(uint64_t)LOW_BITS) | IS_LISTED | (page.is_huge ? IS_HUGE : 0) | page.node;
    __atomic_store_n(&pages->slots[index].origin, page.origin, __ATOMIC_RELAXED);
    if (!__atomic_exchange_n(&pages->slots[index].where, where, __ATOMIC_RELAXED))
        __atomic_store_n(&pages->listed[__atomic_fetch_add(&pages->count, 1, __ATOMIC_RELAXED)],
                         index, __ATOMIC_RELAXED);
}

static struct page nearest(uintptr_t address, bool above) {
    address &= ~(uintptr_t)LOW_BITS;
    for (uintptr_t distance = 0; distance <= HUGE_REACH; distance++) {
        uintptr_t step = (address >> STEP_BITS) + (above ? distance : -distance);
        struct page page = page_in(step);
        if (page.origin && page.address >> STEP_BITS == step && (page.address >= address) == above)
            return page.is_huge || distance <= REACH ? page : (struct page){0};
    }
    return (struct page){0};
}

struct page pages_above(uintptr_t address) {
    return nearest(address, true);
}

struct page pages_below(uintptr_t address) {
    return nearest(address, false);
}

struct page pages_pick(uint32_t random) {
    uint32_t count = __atomic_load_n(&pages->count, __ATOMIC_RELAXED);
    return count ? page_in(__atomic_load_n(&pages->listed[random % count], __ATOMIC_RELAXED))
                 : (struct page){0};
}
