/* What is known about each live block, kept beside the heap in shadow memory. It needs no lock: two
 * live blocks never share a slot, and the allocator hands an address to one thread at a time.
 * Async-signal-safe. */
#ifndef LIBSSRT_CAPTURE_HEAP_BLOCKS_H
#define LIBSSRT_CAPTURE_HEAP_BLOCKS_H

#include "libssrt/sdk/recorder.h"

struct block {
    uint64_t size;
    uint32_t stack, thread; /* that allocated it */
    uint32_t stamp;         /* the caliper interval then, plus the number of clears */
};

enum blocks_outcome {
    BLOCKS_ADDED,
    BLOCKS_REPLACED, /* the slot's last block was freed in some way that no hook sees */
    BLOCKS_NO_MEMORY,
};

/* glibc's allocator starts no two blocks closer than this. */
enum { BLOCKS_GLIBC_SPACING = 4 * sizeof(size_t) };

/* No other block starts within `spacing` bytes, however small this one is. `old` gets a block that
 * was replaced. */
enum blocks_outcome blocks_add(uintptr_t address, const struct block *block, size_t spacing,
                               struct block *old);

/* Removes the block that starts at `address`; false if there is none. */
bool blocks_take(uintptr_t address, struct block *block);

/* For a forked child, whose file knows none of the inherited blocks. */
void blocks_forget_all(void);

#endif
