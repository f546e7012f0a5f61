/* Reads and sets signal masks and actions in the kernel's form, without libc. Async-signal-safe. */
#ifndef LIBSSRT_SDK_SIGNALS_H
#define LIBSSRT_SDK_SIGNALS_H

#include "libssrt/sdk/system.h"

typedef void signal_handler(int, siginfo_t *, void *);

static inline uint64_t signal_bit(int signal) {
    return (uint64_t)1 << (signal - 1);
}

/* Changes the calling thread's mask, and returns the previous one. */
static inline uint64_t signal_mask_change(int how, uint64_t set) {
    uint64_t before = 0;
    sys(rt_sigprocmask, how, &set, &before, sizeof set);
    return before;
}

static inline uint64_t *signal_mask_in(ucontext_t *context) {
    return (uint64_t *)&context->uc_sigmask;
}

static inline bool signal_is(signal_handler *handler, sighandler_t constant) {
    return (uintptr_t)handler == (uintptr_t)constant;
}

static inline bool signal_is_function(signal_handler *handler) {
    return !signal_is(handler, SIG_DFL) && !signal_is(handler, SIG_IGN);
}

/* Sets the kernel's action unless `action` is NULL, and returns the previous one. */
static inline struct arch_action signal_swap(int signal, const struct arch_action *action) {
    struct arch_action old = {0};
    sys(rt_sigaction, signal, action, &old, sizeof old.mask);
    return old;
}

static inline struct arch_action signal_action(int signal) {
    return signal_swap(signal, NULL);
}

static inline struct arch_action signal_install(int signal, signal_handler *handler,
                                                unsigned long flags, uint64_t mask) {
    struct arch_action action = arch_action_of(handler, flags | SA_SIGINFO, mask);
    return signal_swap(signal, &action);
}

#endif
