/* Hooks for every call that reads or sets a signal's action or the alternate stack. */
#include "libss/next.h"
#include "libssrt/signals/hooks.h"

/* The hooks have their own C names and get libc's through an asm label, because some of libc's
 * declarations are deprecated or absent. */
#define SIGACTION(name)                                                                            \
    HOOK ssrt_sigaction_function hook_##name __asm__(#name);                                       \
    int hook_##name(int signal, const struct sigaction *action, struct sigaction *old) {           \
        return ssrt_sigaction(next_function(NEXT_##name), signal, action, old);                    \
    }
SIGACTION(sigaction)
SIGACTION(__sigaction)

#define SIGNAL(name, style)                                                                        \
    HOOK sighandler_t hook_##name(int, sighandler_t) __asm__(#name);                               \
    sighandler_t hook_##name(int number, sighandler_t handler) {                                   \
        return ssrt_signal(next_function(NEXT_##name), SSRT_SIGNAL_##style, number, handler);      \
    }
SIGNAL(signal, BSD)
SIGNAL(bsd_signal, BSD)
SIGNAL(ssignal, BSD)
SIGNAL(sysv_signal, SYSV)
SIGNAL(__sysv_signal, SYSV)
SIGNAL(sigset, SIGSET)

HOOK int sigignore(int signal) {
    return ssrt_sigaction(NEXT(sigaction), signal, &(struct sigaction){.sa_handler = SIG_IGN},
                          NULL);
}

HOOK int siginterrupt(int signal, int interrupts) {
    return ssrt_siginterrupt(next_function(NEXT_siginterrupt), signal, interrupts);
}

HOOK int sigaltstack(const stack_t *stack, stack_t *old) {
    return ssrt_sigaltstack(NEXT(sigaltstack), stack, old);
}

/* __longjmp_chk asks the kernel whether the jump leaves an alternate stack, and may abort if it
 * does not. The kernel does not know a stack that the runtime has hidden, so a jump from there
 * skips the check. */
HOOK_UNTYPED(__longjmp_chk,
             return next_call_untyped(ssrt_signal_stack_is_hidden() ? next_function(NEXT_siglongjmp)
                                                                    : real,
                                      arguments);)

HOOK int kill(pid_t pid, int signal) {
    ssrt_before_kill(pid, signal);
    return NEXT(kill)(pid, signal);
}
