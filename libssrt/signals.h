/* Signal dispositions. The kernel holds the program's own wherever it can. Where the runtime must
 * hear of a signal first, a handler of ours stands in, and the program is shown what it asked for.
 * All but signals_start() is async-signal-safe. */
#ifndef LIBSSRT_SIGNALS_H
#define LIBSSRT_SIGNALS_H

#include "libssrt/system.h"

typedef void signal_handler(int, siginfo_t *, void *);

/* Takes the signals that the settings name, and with `measured`, watches for fatal ones. */
void signals_start(bool measured);

void signals_after_fork(void);

/* An ignored signal stays ignored across exec, but one that we catch would not. */
void signals_before_exec(void);
void signals_after_failed_exec(void);

bool signals_is_watched(int signal);
bool signals_is_ours(signal_handler *handler);

/* What the program asked for, where the kernel has a handler of ours. */
struct arch_action signals_wanted(int signal);

/* Brings the kernel's action in line after the program's call has set it. */
void signals_take_on(int signal);

/* Whether the kernel must not hold that handler even for a moment. Then the program's call is not
 * made, and signals_want() notes its wish. */
bool signals_must_stay(int signal, sighandler_t handler);
void signals_want(int signal, struct arch_action action);

static inline uint64_t signal_bit(int signal) {
    return (uint64_t)1 << (signal - 1);
}

/* Gives the mask as it was. */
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

/* Sets the kernel's action unless `action` is NULL, and gives the one before. */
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
