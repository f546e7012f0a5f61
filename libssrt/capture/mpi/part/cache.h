/* Defines the common start of the entries that cache what the library said about a handle. An entry
 * is valid until the handle is freed.
 *
 * The library is asked about a handle only after a call has accepted it. If another thread freed
 * the handle during that call, the library is not asked, and the cached answer is used. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_CACHE_H
#define LIBSSRT_CAPTURE_MPI_PART_CACHE_H

#include "libssrt/capture/mpi/part/handles.h"

struct cached {
    uint64_t key;
    uint64_t freed_ticks;
    uint32_t known; /* a bit for each valid part of the entry; 0 once the handle is freed */
    uint32_t known_when_freed;
    uint32_t freeing; /* calls in progress that free the handle; their callbacks may still use it */
};

SSRT_INLINE bool cached_has(const struct cached *head, uint32_t parts) {
    return (__atomic_load_n(&head->known, __ATOMIC_ACQUIRE) & parts) == parts;
}

/* Marks parts of the entry as valid. Call it after writing them. */
static inline void cached_learned(struct cached *head, uint32_t parts) {
    if (!__atomic_load_n(&head->freeing, __ATOMIC_ACQUIRE))
        __atomic_fetch_or(&head->known, parts, __ATOMIC_RELEASE);
}

static inline bool cached_freed_since(const struct cached *head, uint64_t ticks) {
    return __atomic_load_n(&head->freed_ticks, __ATOMIC_ACQUIRE) > ticks;
}

/* Call these before and after any call that frees the handle. That includes calls which seem
 * internal to MPI, because a tail call from the program's callback looks like one. `head` may be
 * NULL. */
static inline void cached_free_begin(struct cached *head) {
    if (!head)
        return;
    __atomic_fetch_add(&head->freeing, 1, __ATOMIC_ACQ_REL);
    head->known_when_freed = __atomic_load_n(&head->known, __ATOMIC_ACQUIRE);
    __atomic_store_n(&head->freed_ticks, ssrt_ticks(), __ATOMIC_RELEASE);
    __atomic_store_n(&head->known, 0, __ATOMIC_RELEASE);
}

static inline void cached_free_end(struct cached *head) {
    if (head)
        __atomic_fetch_sub(&head->freeing, 1, __ATOMIC_ACQ_REL);
}

#endif
