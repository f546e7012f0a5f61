/* Alternate signal stacks. The runtime's handlers need one on every thread. The kernel holds the
 * program's where a sample is safe on top of a handler; otherwise it holds ours, and the program's
 * handlers are moved to where they would have run. Async-signal-safe. */
#ifndef LIBSSRT_SIGNALS_ALTSTACK_H
#define LIBSSRT_SIGNALS_ALTSTACK_H

#include "libssrt/base/thread.h"

/* For the calling thread, under the lock. */
void altstack_begin(struct thread *thread);
void altstack_end(struct thread *thread);

/* What the kernel would do for a handler that has come to a hidden stack with SS_AUTODISARM: the
 * program has no alternate stack until the handler returns, and none at all if it jumps out. */
bool altstack_must_disarm(const ucontext_t *context);
void altstack_disarm(ucontext_t *context);
void altstack_rearm(ucontext_t *context);

/* If the kernel changed stacks for a handler of ours, and would not have put the program's handler
 * there, gives the top of the place where it would have. Otherwise 0. */
uintptr_t altstack_place_for(const ucontext_t *context, bool wants_alternate);

/* The bytes from the context of a handler that changed stacks to the top of its stack. */
static inline size_t altstack_frame_size(const ucontext_t *context) {
    return (uintptr_t)context->uc_stack.ss_sp + context->uc_stack.ss_size - (uintptr_t)context;
}

#endif
