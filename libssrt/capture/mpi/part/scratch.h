/* Provides temporary memory for one call. A small amount is on the stack, and a larger one is
 * borrowed from the thread's buffer, which only grows. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_SCRATCH_H
#define LIBSSRT_CAPTURE_MPI_PART_SCRATCH_H

#include "libssrt/capture/mpi/part/call.h"
#include "libssrt/capture/mpi/part/handles.h"

struct scratch {
    struct mpi_thread *owner; /* NULL unless `memory` is borrowed */
    void *memory;
    size_t size;
    uint64_t small[64];
};

/* Returns NULL if `size` is 0 or there is no memory. The thread gives its buffer up until
 * scratch_return(), so a call nested in a callback gets separate memory. */
SSRT_INLINE void *scratch_take(struct scratch *scratch, const struct call *call, size_t size) {
    scratch->owner = NULL;
    if (SSRT_LIKELY(size <= sizeof scratch->small))
        return size ? scratch->small : NULL;
    struct mpi_thread *thread = scratch->owner = thread_of(call->recorder);
    scratch->memory = thread->scratch;
    scratch->size = thread->scratch_size;
    thread->scratch = NULL;
    if (scratch->memory && scratch->size >= size)
        return scratch->memory;
    if (scratch->memory)
        ssrt_unmap(scratch->memory, scratch->size);
    scratch->size = 2 * size;
    return scratch->memory = handles_memory(scratch->size);
}

SSRT_INLINE void scratch_return(const struct scratch *scratch) {
    struct mpi_thread *thread = scratch->owner;
    if (SSRT_LIKELY(!thread))
        return;
    if (thread->scratch)
        ssrt_unmap(thread->scratch, thread->scratch_size);
    thread->scratch = scratch->memory;
    thread->scratch_size = scratch->size;
}

#endif
