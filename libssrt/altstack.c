#include "libssrt/altstack.h"

#include "libssrt/process.h"
#include "libssrt/signals.h"

#include <errno.h>
#include <sys/auxv.h>

#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif

/* The usual frame holds AVX-512 state. A roomy stack has space for a sample on top of a handler. */
enum { USUAL_FRAME = 3584, OUR_HANDLER = 512, ROOMY = 32 << 10 };

size_t altstack_frame_size(void) {
    int error = errno;
    size_t size = getauxval(AT_MINSIGSTKSZ);
    errno = error;
    return size ? size : USUAL_FRAME;
}

/* Puts ours in place, unless the program has one that a sample fits on. */
static void settle(struct thread *thread) {
    stack_t now = {.ss_flags = SS_DISABLE};
    sys(sigaltstack, 0, &now);
    if (thread && now.ss_sp == thread->signal_stack.ss_sp)
        return;
    if (!(now.ss_flags & SS_DISABLE))
        signals_program_has_stack(now.ss_size < ROOMY);
    if (thread && now.ss_size < altstack_frame_size() + OUR_HANDLER) {
        thread->hidden_stack = now;
        sys(sigaltstack, &thread->signal_stack, 0);
    }
}

void altstack_begin(struct thread *thread) {
    settle(thread);
}

void altstack_end(struct thread *thread) {
    stack_t now = {0};
    sys(sigaltstack, 0, &now);
    if (now.ss_sp == thread->signal_stack.ss_sp)
        sys(sigaltstack, &thread->hidden_stack, 0);
}

int ssrt_sigaltstack(int (*real)(const stack_t *, stack_t *), const stack_t *stack, stack_t *old) {
    struct thread *thread = thread_self();
    if (!process->pid && !thread)
        return real(stack, old);
    ssrt_lock(); /* no sample may land on a stack that is too small for it */
    int result = real(stack, old);
    if (result == 0 && old && thread && old->ss_sp == thread->signal_stack.ss_sp) {
        bool is_on = (old->ss_flags & SS_ONSTACK) && thread->hidden_stack.ss_size;
        *old = thread->hidden_stack;
        old->ss_flags |= is_on ? SS_ONSTACK : 0;
    }
    if (result == 0 && stack && process_is_own())
        settle(thread);
    ssrt_unlock();
    return result;
}
