/* Declares what libss calls when the program reads or sets a signal's action or its alternate
 * stack, or sends a signal. Async-signal-safe. */
#ifndef LIBSSRT_SIGNALS_HOOKS_H
#define LIBSSRT_SIGNALS_HOOKS_H

#include "libssrt/sdk/system.h"

/* Each of these makes the real call, and reports the program's own settings in place of the
 * runtime's. */
typedef int ssrt_sigaction_function(int, const struct sigaction *, struct sigaction *);
SSRT_PRIVATE int ssrt_sigaction(ssrt_sigaction_function *real, int signal,
                                const struct sigaction *action, struct sigaction *old);
enum ssrt_signal_style { SSRT_SIGNAL_BSD, SSRT_SIGNAL_SYSV, SSRT_SIGNAL_SIGSET };
SSRT_PRIVATE sighandler_t ssrt_signal(sighandler_t (*real)(int, sighandler_t),
                                      enum ssrt_signal_style style, int signal,
                                      sighandler_t handler);
SSRT_PRIVATE int ssrt_siginterrupt(int (*real)(int, int), int signal, int interrupts);
SSRT_PRIVATE int ssrt_sigaltstack(int (*real)(const stack_t *, stack_t *), const stack_t *stack,
                                  stack_t *old);

/* Whether the caller is running on an alternate stack of the program's that the runtime has hidden
 * from the kernel. */
SSRT_PRIVATE bool ssrt_signal_stack_is_hidden(void);

/* Called before kill(). If the signal will kill the caller, this records the end and restores the
 * default action, so that kill() does not return. */
SSRT_PRIVATE void ssrt_before_kill(int pid, int signal);

#endif
