/* Keeps the size and origin of each live block, in shadow memory outside the heap. It needs no
 * lock, because two live blocks never share a slot and the allocator gives an address to one thread
 * at a time. Async-signal-safe. */
#ifndef LIBSSRT_CAPTURE_HEAP_BLOCKS_H
#define LIBSSRT_CAPTURE_HEAP_BLOCKS_H

#include "libssrt/sdk/recorder.h"

struct block {
    uint64_t size;
    uint32_t stack, thread; /* where the block was allocated */
    uint32_t stamp;         /* when: the caliper interval plus the number of clears */
};

enum blocks_outcome {
    BLOCKS_ADDED,
    BLOCKS_REPLACED, /* the slot held a block that was freed without any hook seeing it */
    BLOCKS_NO_MEMORY,
};

/* With glibc's allocator, two blocks start at least this far apart. */
enum { BLOCKS_GLIBC_SPACING = 4 * sizeof(size_t) };

/* Adds a block. The caller promises that no other block starts within `spacing` bytes, however
 * small this one is. If the block replaces another, `old` receives that one. */
enum blocks_outcome blocks_add(uintptr_t address, const struct block *block, size_t spacing,
                               struct block *old);

/* Removes the block that starts at `address`, and copies it to `block`. Returns false if there is
 * none. */
bool blocks_take(uintptr_t address, struct block *block);

/* Forgets all blocks in a forked child, whose file has no record of their allocation. */
void blocks_forget_all(void);

#endif
