/* What libss's signal hooks call. */
#ifndef LIBSSRT_SIGNALS_HOOKS_H
#define LIBSSRT_SIGNALS_HOOKS_H

#include "libssrt/sdk/system.h"

/* Each runs the real call and hides the runtime's part in the result. */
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

/* Whether the caller runs on an alternate stack of the program's that the kernel does not know. */
SSRT_PRIVATE bool ssrt_signal_stack_is_hidden(void);

/* Before kill(), which must not return if it is fatal to the caller. */
SSRT_PRIVATE void ssrt_before_kill(int pid, int signal);

#endif
