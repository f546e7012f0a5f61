/* Manages alternate signal stacks. The runtime's handlers need one on every thread, but the kernel
 * holds only one. It keeps the program's if a sample can safely run there on top of a handler.
 * Otherwise it gets ours: the program's stack is then called hidden, and the program's handlers are
 * moved to the stack that they would have run on. Async-signal-safe. */
#ifndef LIBSSRT_SIGNALS_ALTSTACK_H
#define LIBSSRT_SIGNALS_ALTSTACK_H

#include "libssrt/base/thread.h"

/* Install and remove the runtime's stack for the calling thread. The caller holds the lock. */
void altstack_begin(struct thread *thread);
void altstack_end(struct thread *thread);

/* These emulate SS_AUTODISARM for a handler that was moved to a hidden stack. As with the kernel,
 * the program has no alternate stack until the handler returns, and none afterwards if the handler
 * jumps out. */
bool altstack_must_disarm(const ucontext_t *context);
void altstack_disarm(ucontext_t *context);
void altstack_rearm(ucontext_t *context);

/* Notes that the program takes our stacks for its own. From now on, its handlers that ask for an
 * alternate stack stay on them. */
void altstack_share(void);

/* Returns the top of the stack that the program's handler must be moved to, or 0 if it can run
 * where it is. A move is needed when the kernel switched stacks for our handler, but would have run
 * the program's somewhere else. */
uintptr_t altstack_place_for(const ucontext_t *context, bool wants_alternate);

/* Returns the size of the kernel's signal frame on an alternate stack, from the context to the top
 * of that stack. */
static inline size_t altstack_frame_size(const ucontext_t *context) {
    return (uintptr_t)context->uc_stack.ss_sp + context->uc_stack.ss_size - (uintptr_t)context;
}

#endif
