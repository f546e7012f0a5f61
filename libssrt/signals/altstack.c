#include "libssrt/signals/altstack.h"

#include "libssrt/base/process.h"
#include "libssrt/sdk/signals.h"
#include "libssrt/sdk/stack.h"
#include "libssrt/signals/hooks.h"

#include <errno.h>

enum { SAFE_SIZE = 32 << 10, ROOM_FOR_HOOKS = 1 << 10, AUTODISARM = (int)(1u << 31) };

static bool is_shared;

static bool holds(const stack_t *stack, uintptr_t address) {
    return address - (uintptr_t)stack->ss_sp < stack->ss_size;
}

static bool is_ours(const struct thread *thread, const stack_t *stack) {
    return thread && stack->ss_sp == thread->signal_stack.ss_sp;
}

static bool is_on(const stack_t *stack) {
    return holds(stack, (uintptr_t)__builtin_frame_address(0));
}

/* Decides whether the kernel keeps the program's alternate stack or gets ours. The program's is
 * hidden if it is too small for a sample. It is also hidden if it has SS_AUTODISARM and a handler
 * that runs on it has installed it again, because the kernel would then put the next sample's frame
 * over that handler's. */
static void choose_stack(struct thread *thread) {
    stack_t now = {.ss_flags = SS_DISABLE};
    sys(sigaltstack, 0, &now);
    if (is_ours(thread, &now))
        return;
    bool disarms = now.ss_flags & AUTODISARM;
    if (!is_on(&thread->disarmed_stack))
        thread->disarmed_stack = disarms ? now : (stack_t){0};
    bool hides =
        (now.ss_size < SAFE_SIZE || (disarms && is_on(&now))) && thread_may_switch_stacks(thread);
    thread->hidden_stack = hides ? now : (stack_t){.ss_flags = SS_DISABLE};
    if (hides)
        sys(sigaltstack, &thread->signal_stack, 0);
}

bool altstack_must_disarm(const ucontext_t *context) {
    const struct thread *thread = thread_self();
    return thread && (thread->hidden_stack.ss_flags & AUTODISARM) && is_on(&thread->hidden_stack) &&
           is_ours(thread, &context->uc_stack);
}

void altstack_disarm(ucontext_t *context) {
    struct thread *thread = thread_self();
    uint64_t mask = signal_mask_change(SIG_SETMASK, UINT64_MAX);
    context->uc_stack = thread->disarmed_stack = thread->hidden_stack;
    thread->hidden_stack = (stack_t){.ss_flags = SS_DISABLE};
    signal_mask_change(SIG_SETMASK, mask);
}

/* The handler may have changed the stack in its context, or may have been resumed on another
 * thread, so both are read again here. */
void altstack_rearm(ucontext_t *context) {
    struct thread *thread = thread_self();
    if (!thread)
        return;
    uint64_t mask = signal_mask_change(SIG_SETMASK, UINT64_MAX);
    bool disables = context->uc_stack.ss_flags & SS_DISABLE;
    thread->hidden_stack = disables ? (stack_t){.ss_flags = SS_DISABLE} : context->uc_stack;
    context->uc_stack = thread->signal_stack;
    signal_mask_change(SIG_SETMASK, mask);
}

void altstack_begin(struct thread *thread) {
    choose_stack(thread);
}

void altstack_end(struct thread *thread) {
    stack_t now = {0};
    sys(sigaltstack, 0, &now);
    if (is_ours(thread, &now))
        sys(sigaltstack, &thread->hidden_stack, 0);
}

void altstack_share(void) {
    __atomic_store_n(&is_shared, true, __ATOMIC_RELAXED);
}

uintptr_t altstack_place_for(const ucontext_t *context, bool wants_alternate) {
    const struct thread *thread = thread_self();
    uintptr_t sp = arch_context_sp(context);
    if (!holds(&context->uc_stack, (uintptr_t)context) || holds(&context->uc_stack, sp))
        return 0;
    if (wants_alternate &&
        (!is_ours(thread, &context->uc_stack) || __atomic_load_n(&is_shared, __ATOMIC_RELAXED)))
        return 0;
    if (!wants_alternate || !thread->hidden_stack.ss_size || holds(&thread->hidden_stack, sp))
        return sp - ARCH_RED_ZONE;
    const stack_t *own = &thread->hidden_stack;
    bool fits = own->ss_size >= altstack_frame_size(context) + ROOM_FOR_HOOKS;
    return fits ? (uintptr_t)own->ss_sp + own->ss_size : 0;
}

/* Returns how deeply nested the stack that holds `address` is: 0 for the ordinary stack, 1 for a
 * hidden or disarmed alternate stack, and 2 for the one that the kernel has. */
static int level_of(uintptr_t address, const stack_t *in_place) {
    const struct thread *thread = thread_self();
    if (holds(in_place, address))
        return 2;
    return thread &&
           (holds(&thread->hidden_stack, address) || holds(&thread->disarmed_stack, address));
}

bool ssrt_stack_is_deeper(uintptr_t sp, uintptr_t frame) {
    stack_t now = {0};
    sys(sigaltstack, 0, &now);
    int difference = level_of(sp, &now) - level_of(frame, &now);
    return difference ? difference > 0 : sp < frame;
}

bool ssrt_signal_stack_is_hidden(void) {
    const struct thread *thread = thread_self();
    return thread && is_on(&thread->hidden_stack);
}

int ssrt_sigaltstack(int (*real)(const stack_t *, stack_t *), const stack_t *stack, stack_t *old) {
    struct thread *thread = thread_self();
    if (!thread)
        return real(stack, old);
    bool is_on_hidden =
        is_on(&thread->hidden_stack) && !(thread->hidden_stack.ss_flags & AUTODISARM);
    if (stack && is_on_hidden) {
        errno = EPERM;
        return -1;
    }
    ssrt_lock(); /* block signals, so that no sample lands on a stack too small for it */
    int result = real(stack, old);
    if (result == 0 && old && is_ours(thread, old)) {
        *old = thread->hidden_stack;
        old->ss_flags |= is_on_hidden ? SS_ONSTACK : 0;
    }
    if (result == 0 && stack && process_is_own())
        choose_stack(thread);
    ssrt_unlock();
    return result;
}
