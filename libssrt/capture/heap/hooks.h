/* Declares the state and helpers that the hooks of malloc's family and of C++'s operators share. */
#ifndef LIBSSRT_CAPTURE_HEAP_HOOKS_H
#define LIBSSRT_CAPTURE_HEAP_HOOKS_H

#include "libssrt/capture/heap/accounting.h"
#include "libssrt/sdk/preloaded.h"

/* Describes an operator new that is in progress. If the operator calls malloc, that hook records
 * the block with this caller and size, and clears the entry. The operator may throw, so it cannot
 * be relied on to restore a flag itself. */
struct hooks_operator {
    uintptr_t caller; /* 0 if no operator is in progress */
    size_t size;
};

struct hooks_thread {
    /* The frame of the hook that is calling the allocator or recording, or 0. Calls nested in it
     * are not recorded. */
    uintptr_t inside;
    struct hooks_operator operator_new;
    const void *deleted; /* a block that operator delete has recorded, so free must not */
};

extern SSRT_THREAD_LOCAL struct hooks_thread hooks_thread;

/* Whether to record this call. If so, the hook must call hooks_leave() afterwards. */
SSRT_INLINE bool hooks_enter(uintptr_t caller) {
    if (hooks_thread.inside || !preloaded_may_record(caller))
        return false;
    hooks_thread.inside = (uintptr_t)__builtin_dwarf_cfa();
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return true;
}

SSRT_INLINE void hooks_leave(void) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    hooks_thread.inside = 0;
}

/* Records the release of a block. Call it before freeing, because the allocator may then give the
 * address to another thread. */
void hooks_release(const void *address);

/* Whether the program's calls of malloc reach these hooks. */
bool hooks_are_in_effect(void);

/* Looks up the next definitions of the operators. Not for signal handlers. */
void operators_find(void);

#endif
