/* Records allocations and releases in the calling thread's recorder, and tracks the peak of the
 * process's heap. The caller must keep a thread from re-entering. Everything here preserves
 * errno. */
#ifndef LIBSSRT_CAPTURE_HEAP_ACCOUNTING_H
#define LIBSSRT_CAPTURE_HEAP_ACCOUNTING_H

#include "libssrt/capture/heap/blocks.h"

/* The module's state in each recorder. */
struct accounting_thread {
    int64_t pending; /* the change in live bytes that is not yet in the shared total */
    uint32_t clears; /* the number of clears when `pending` was last reset */
};

/* Records an allocation. `caller` is the return address of the program's call, and `spacing` is as
 * for blocks_add(). */
void accounting_allocate(const void *address, size_t size, size_t spacing, uintptr_t caller);

/* Records the release of a block that blocks_take() returned. Returns false if this thread no
 * longer records anything. */
bool accounting_release(const struct block *block);

void accounting_thread_end(struct ssrt_recorder *recorder);
void accounting_after_fork(void);

#endif
