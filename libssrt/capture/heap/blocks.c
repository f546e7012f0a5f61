/* Blocks are sorted into tiers by size. Each tier divides the address space into granules of one
 * size, has a slot for each granule, and holds only blocks that are at least a granule long. Large
 * blocks therefore touch little shadow memory. A tier's slots are in the leaves of a radix tree. */
#include "libssrt/capture/heap/blocks.h"

#include <sys/mman.h>

#ifndef MADV_WIPEONFORK
#define MADV_WIPEONFORK 18
#endif

enum { LEAF_BITS = 16, BRANCH_BITS = 14, ROOT_BITS = 15, BRANCH_SIZE = 1 << BRANCH_BITS };

/* The tiers, in the order in which they are searched. */
enum tier { SMALL, MEDIUM, LARGE, TINY, TIERS };
static const unsigned granule_bits[TIERS] = {[TINY] = 3, [SMALL] = 5, [MEDIUM] = 9, [LARGE] = 15};

/* In the LARGE tier each slot is followed by a second one, which holds the block's full size. */
struct slot {
    uint32_t tag; /* 0 if free; otherwise tag_of() in the high half and the size's low 16 bits */
    uint32_t stack, thread, stamp;
};

enum { TAG_SHIFT = 16, TAG_USED = 1 << 15 };

static void *roots[TIERS][1 << ROOT_BITS];
static uint64_t branches_used[TIERS][(1 << ROOT_BITS) / 64];

SSRT_INLINE size_t slots_per_granule(enum tier tier) {
    return tier == LARGE ? 2 : 1;
}

SSRT_INLINE size_t leaf_size(enum tier tier) {
    return slots_per_granule(tier) * sizeof(struct slot) << LEAF_BITS;
}

SSRT_INLINE uint32_t tag_of(enum tier tier, uintptr_t address) {
    return TAG_USED | (uint32_t)(address & ((1u << granule_bits[tier]) - 1));
}

/* Maps a node of the tree and links it in. Returns the linked node, which is another thread's if
 * that thread was faster. */
static void *install(void **link, size_t size, bool leaf) {
    void *node = ssrt_map(size), *other = NULL;
    if (!node)
        return NULL;
    if (leaf) {
        sys(madvise, node, size, MADV_WIPEONFORK);
        sys(madvise, node, size, MADV_NOHUGEPAGE);
    }
    if (__atomic_compare_exchange_n(link, &other, node, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return node;
    ssrt_unmap(node, size);
    return other;
}

/* Address bits above 48 are ignored, because some processors keep a pointer's tag there. */
SSRT_INLINE struct slot *slot_for(enum tier tier, uintptr_t address, bool create) {
    uintptr_t granule = (address & ((UINT64_C(1) << 48) - 1)) >> granule_bits[tier];
    size_t index = granule >> (LEAF_BITS + BRANCH_BITS);
    void **branch = __atomic_load_n(&roots[tier][index], __ATOMIC_ACQUIRE);
    if (!SSRT_LIKELY(branch)) {
        if (!create ||
            !(branch = install(&roots[tier][index], BRANCH_SIZE * sizeof *branch, false)))
            return NULL;
        __atomic_fetch_or(&branches_used[tier][index / 64], UINT64_C(1) << index % 64,
                          __ATOMIC_RELAXED);
    }
    void **link = &branch[(granule >> LEAF_BITS) % BRANCH_SIZE];
    struct slot *leaf = __atomic_load_n(link, __ATOMIC_ACQUIRE);
    if (!SSRT_LIKELY(leaf) && (!create || !(leaf = install(link, leaf_size(tier), true))))
        return NULL;
    return leaf + granule % (1 << LEAF_BITS) * slots_per_granule(tier);
}

SSRT_INLINE struct block block_in(enum tier tier, const struct slot *slot) {
    struct block block = {(uint16_t)slot->tag, slot->stack, slot->thread, slot->stamp};
    if (tier == LARGE)
        __builtin_memcpy(&block.size, slot + 1, sizeof block.size);
    return block;
}

SSRT_INLINE enum blocks_outcome add_to(enum tier tier, uintptr_t address, const struct block *block,
                                       struct block *old) {
    struct slot *slot = slot_for(tier, address, true);
    if (!SSRT_LIKELY(slot))
        return BLOCKS_NO_MEMORY;
    bool used = slot->tag;
    if (used)
        *old = block_in(tier, slot);
    slot->stack = block->stack;
    slot->thread = block->thread;
    slot->stamp = block->stamp;
    if (tier == LARGE)
        __builtin_memcpy(slot + 1, &block->size, sizeof block->size);
    __atomic_store_n(&slot->tag, tag_of(tier, address) << TAG_SHIFT | (uint16_t)block->size,
                     __ATOMIC_RELAXED);
    return used ? BLOCKS_REPLACED : BLOCKS_ADDED;
}

enum blocks_outcome blocks_add(uintptr_t address, const struct block *block, size_t spacing,
                               struct block *old) {
    uint64_t room = block->size > spacing ? block->size : spacing;
    if (room >> granule_bits[LARGE])
        return add_to(LARGE, address, block, old);
    if (room >> granule_bits[MEDIUM])
        return add_to(MEDIUM, address, block, old);
    if (room >> granule_bits[SMALL])
        return add_to(SMALL, address, block, old);
    return add_to(TINY, address, block, old);
}

/* The slot may belong to a neighbouring block that another thread is changing. Its tag then
 * differs, so nothing else is read. */
SSRT_INLINE bool take_from(enum tier tier, uintptr_t address, struct block *block) {
    struct slot *slot = slot_for(tier, address, false);
    if (!slot ||
        __atomic_load_n(&slot->tag, __ATOMIC_RELAXED) >> TAG_SHIFT != tag_of(tier, address))
        return false;
    *block = block_in(tier, slot);
    __atomic_store_n(&slot->tag, 0, __ATOMIC_RELAXED);
    return true;
}

bool blocks_take(uintptr_t address, struct block *block) {
    return take_from(SMALL, address, block) || take_from(MEDIUM, address, block) ||
           take_from(LARGE, address, block) || take_from(TINY, address, block);
}

/* Zeroes a branch's leaves. They stay mapped, because a hook that the fork interrupted may still
 * use them. */
static void empty_branch(enum tier tier, void *const *branch) {
    for (size_t i = 0; i < BRANCH_SIZE; i++)
        if (branch[i])
            sys(madvise, branch[i], leaf_size(tier), MADV_DONTNEED);
}

void blocks_forget_all(void) {
    for (enum tier tier = 0; tier < TIERS; tier++)
        for (size_t word = 0; word < (1 << ROOT_BITS) / 64; word++)
            for (uint64_t bits = branches_used[tier][word]; bits; bits &= bits - 1)
                empty_branch(tier, roots[tier][word * 64 + (size_t)__builtin_ctzll(bits)]);
}
