/* Hooks for every call that shows or sets a signal's action or the alternate stack. sigignore needs
 * none: the kernel then holds what the program asked for. */
#include "libss/next.h"
#include "libssrt/hooks.h"

/* Named apart from libc's declarations, some of which are deprecated or absent. */
#define SIGACTION(name)                                                                            \
    HOOK ssrt_sigaction_function hook_##name __asm__(#name);                                       \
    int hook_##name(int signal, const struct sigaction *action, struct sigaction *old) {           \
        return ssrt_sigaction(next_function(NEXT_##name), signal, action, old);                    \
    }
SIGACTION(sigaction)
SIGACTION(__sigaction)

#define SIGNAL(name)                                                                               \
    HOOK sighandler_t hook_##name(int, sighandler_t) __asm__(#name);                               \
    sighandler_t hook_##name(int number, sighandler_t handler) {                                   \
        return ssrt_signal(next_function(NEXT_##name), number, handler);                           \
    }
SIGNAL(signal)
SIGNAL(bsd_signal)
SIGNAL(ssignal)
SIGNAL(sysv_signal)
SIGNAL(__sysv_signal)
SIGNAL(sigset)

HOOK int siginterrupt(int signal, int interrupts) {
    return ssrt_siginterrupt(next_function(NEXT_siginterrupt), signal, interrupts);
}

HOOK int sigaltstack(const stack_t *stack, stack_t *old) {
    return ssrt_sigaltstack(NEXT(sigaltstack), stack, old);
}

HOOK int kill(pid_t pid, int signal) {
    ssrt_before_kill(pid, signal);
    return NEXT(kill)(pid, signal);
}
