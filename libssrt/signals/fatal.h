/* Death by a signal: records the last point, then lets that same signal end the process.
 * All but fatal_start() is async-signal-safe. */
#ifndef LIBSSRT_SIGNALS_FATAL_H
#define LIBSSRT_SIGNALS_FATAL_H

#include "libssrt/sdk/system.h"

void fatal_start(void);

/* Whether the signal's default action ends this process. */
bool fatal_by_default(int signal);

/* Records the ending and restores the default action. */
void fatal_prepare(int signal);

/* For a handler, which must then return: the process dies in the interrupted context, so a core
 * dump shows what it would have shown. */
void fatal_on_return(int signal, const siginfo_t *info, ucontext_t *context);

/* Whether the context is inside abort(), which resets SIGABRT unseen if a handler returns. */
bool fatal_is_in_abort(const ucontext_t *context);

/* Whether there is no room below `top` for the handler that has this context. */
bool fatal_is_stack_overflow(const ucontext_t *context, uintptr_t top);

#endif
