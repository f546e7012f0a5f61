/* Books allocations and releases in the calling thread's recorder, and follows the process's peak.
 * The caller keeps a thread from re-entering. All of it keeps errno. */
#ifndef LIBSSRT_CAPTURE_HEAP_ACCOUNTING_H
#define LIBSSRT_CAPTURE_HEAP_ACCOUNTING_H

#include "libssrt/capture/heap/blocks.h"

/* A recorder's state. */
struct accounting_thread {
    int64_t pending; /* its change to the live bytes that other threads do not see yet */
    uint32_t clears; /* when that was last reset */
};

/* `caller` is the return address of the program's call; `spacing` is as for blocks_add(). */
void accounting_allocate(const void *address, size_t size, size_t spacing, uintptr_t caller);

/* For a block that blocks_take() gave. False if this thread records nothing any more. */
bool accounting_release(const struct block *block);

void accounting_thread_end(struct ssrt_recorder *recorder);
void accounting_after_fork(void);

#endif
