/* What the hooks of malloc's family and of C++'s operators share. */
#ifndef LIBSSRT_CAPTURE_HEAP_HOOKS_H
#define LIBSSRT_CAPTURE_HEAP_HOOKS_H

#include "libssrt/capture/heap/accounting.h"
#include "libssrt/sdk/preloaded.h"

/* An operator new that is under way. The allocation that it makes through malloc's family, if it
 * does, is booked as its own and takes this. An exception may pass, so it is no flag to restore. */
struct hooks_operator {
    uintptr_t caller; /* 0 if there is none */
    size_t size;
};

struct hooks_thread {
    uintptr_t inside; /* the frame that is in the allocator or the ledger: other calls pass */
    struct hooks_operator operator_new;
    const void *deleted; /* the block that an operator delete has booked, and passes on */
};

extern SSRT_THREAD_LOCAL struct hooks_thread hooks_thread;

/* Whether to book a call. If so, hooks_leave() must follow. */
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

/* Books the release of a block, before the allocator can hand its address to another thread. */
void hooks_release(const void *address);

/* Whether the program's calls of malloc come here. */
bool hooks_are_in_effect(void);

/* Looks up the next definitions of the operators. Not for signal handlers. */
void operators_find(void);

#endif
