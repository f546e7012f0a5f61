/* Handles a fatal signal: it records the last caliper point, and then lets the same signal end the
 * process. Everything but fatal_start() is async-signal-safe. */
#ifndef LIBSSRT_SIGNALS_FATAL_H
#define LIBSSRT_SIGNALS_FATAL_H

#include "libssrt/sdk/system.h"

void fatal_start(void);

/* Whether the signal's default action ends this process. */
bool fatal_by_default(int signal);

/* Records that the signal ends the process, and restores its default action. Unless `fault` is
 * NULL, it also records the stack of that context as the place of the crash. */
void fatal_prepare(int signal, const ucontext_t *fault);

/* Makes the signal kill the process as soon as the calling handler returns. The process then dies
 * in the interrupted context, so a core dump shows what it would have shown without the runtime. */
void fatal_on_return(int signal, const siginfo_t *info, ucontext_t *context);

/* Whether the signal was raised by abort(). If a handler returns there, abort() resets SIGABRT's
 * action and raises it again, and no hook sees that. */
bool fatal_is_in_abort(const ucontext_t *context);

/* Whether the stack below `top` has no room for the signal frame that holds this context. */
bool fatal_is_stack_overflow(const ucontext_t *context, uintptr_t top);

#endif
