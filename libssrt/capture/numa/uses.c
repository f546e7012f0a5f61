/* Finds the memory that a thread works on, from its registers: a loop over an array holds a pointer
 * into that array, or to its start. That does not tell which page the loop is at, so a sample names
 * only the stack that first touched the array. */
#include "libssrt/capture/numa/numa.h"
#include "libssrt/capture/numa/pages.h"

enum { LOWEST_POINTER = 1 << 20, GAP_CHECKS = 4 };

/* A register's value, and the sampled pages on each side of it. */
struct pointer {
    uintptr_t address;
    struct page above, below;
    bool is_steady; /* an earlier tick saw it too */
};

static uint32_t next_random(struct numa_thread *thread) {
    thread->random = thread->random * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(thread->random >> 32);
}

/* A thread's stack often lies just below an array. It ends with the thread pointer's page. */
static struct pointer pointer_in(const ucontext_t *context, unsigned number) {
    uintptr_t address = *(const uintptr_t *)arch_register_in_context((uintptr_t)context, number);
    bool is_on_stack = address >= arch_context_sp(context) - numa_host.page_size &&
                       address <= (arch_thread_pointer() | (numa_host.page_size - 1));
    if (is_on_stack || address < LOWEST_POINTER || address >> ARCH_ADDRESS_BITS)
        return (struct pointer){0};
    return (struct pointer){address, pages_above(address), .below = pages_below(address)};
}

static bool is_inside(const struct pointer *pointer) {
    return pointer->above.origin && pointer->above.origin == pointer->below.origin;
}

static void note_if_steady(struct numa_thread *thread, struct pointer *pointer) {
    uintptr_t *known = &thread->known_pointers[pointer->address % KNOWN_POINTERS];
    pointer->is_steady = *known == pointer->address;
    if (pointer->above.origin || pointer->below.origin)
        *known = pointer->address;
}

/* A steady pointer that lies between two arrays' samples is the start of the upper array, unless
 * another pointer moves through the lower one. Then it is the end of that. */
static bool is_start(const struct pointer *pointer, const struct pointer *all) {
    uint64_t lower = pointer->below.origin;
    for (const struct pointer *other = all; lower && other < all + ARCH_REGISTERS; other++)
        if (!other->is_steady && other->address < pointer->address &&
            (other->above.origin == lower || other->below.origin == lower))
            return false;
    return pointer->is_steady;
}

/* Whether there is touched memory all the way from the pointer to the page above it. */
static bool is_unbroken(const struct pointer *pointer) {
    uintptr_t addresses[GAP_CHECKS];
    intptr_t distance = (intptr_t)(pointer->above.address - pointer->address);
    int nodes[GAP_CHECKS] = {-1}, all = 0;
    for (int i = 0; i < GAP_CHECKS; i++)
        addresses[i] = pointer->address + (uintptr_t)(distance * i / (GAP_CHECKS - 1));
    sys(move_pages, 0, GAP_CHECKS, addresses, NULL, nodes, 0);
    for (int i = 0; i < GAP_CHECKS; i++)
        all |= nodes[i];
    return all >= 0;
}

/* The end of an array that is being filled has no samples yet, and would pass for the start of the
 * next. A sample counts for one array only, so that the samples are independent. The choice is
 * random. */
static uint64_t origin_in_use(struct numa_thread *thread, const ucontext_t *context) {
    struct pointer all[ARCH_REGISTERS];
    for (unsigned i = 0; i < ARCH_REGISTERS; i++) {
        all[i] = pointer_in(context, i);
        note_if_steady(thread, &all[i]);
    }
    bool trusts_starts = !thread->tick_faults || !thread->latest.is_first;
    uint64_t origin = 0;
    uint32_t found = 0;
    for (const struct pointer *pointer = all; pointer < all + ARCH_REGISTERS; pointer++)
        if (pointer->above.origin &&
            (is_inside(pointer) || (trusts_starts && is_start(pointer, all))) &&
            is_unbroken(pointer) && next_random(thread) % ++found == 0)
            origin = pointer->above.origin;
    return origin;
}

/* The kernel or the program may have moved a page since it was first touched. */
static void check_a_page(struct ssrt_recorder *recorder) {
    struct page page = pages_pick(next_random(numa_thread_of(recorder)));
    int node = page.origin ? numa_node_of(page.address) : -1;
    if (node >= 0)
        ssrt_count(recorder, FORMAT_TABLE_NUMA_USES, 0,
                   format_uses_key(page.origin, (uint64_t)node),
                   (const uint64_t[]){0, 1, (uint32_t)node != page.node});
}

/* Filling an array is not work on it. */
void uses_record(struct ssrt_recorder *recorder, const ucontext_t *context) {
    struct numa_thread *thread = numa_thread_of(recorder);
    bool is_filling =
        thread->latest.is_first && thread->latest.fault.pc == arch_context_pc(context);
    uint64_t origin = is_filling && thread->samples ? 0 : origin_in_use(thread, context);
    uint32_t stack = origin ? ssrt_stack_of_pc(recorder, arch_context_pc(context)) : 0;
    ssrt_count(recorder, FORMAT_TABLE_NUMA_USES, stack, format_uses_key(origin, numa_node_here()),
               (const uint64_t[]){1, 0, 0});
    if (numa_host.record.nodes > 1)
        check_a_page(recorder);
}
