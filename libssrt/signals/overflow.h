/* Runs per-thread perf_event counters, which send a signal at each overflow as a timer does at each
 * expiry. One mapped page keeps each counter alive, so it needs no descriptor.
 * Async-signal-safe. */
#ifndef LIBSSRT_SIGNALS_OVERFLOW_H
#define LIBSSRT_SIGNALS_OVERFLOW_H

#include "libssrt/base/thread.h"

/* Sets the counter that threads will use, its period, and the module that receives its overflows.
 * The caller holds the lock. */
void overflow_configure(enum module_id module, const struct counter *events, uint64_t every);

/* Start and stop a thread's counter. A stopped counter can be started again. overflow_start() is
 * for the calling thread, needs the lock and a handler for TIMER_SIGNAL, and returns 0 or an errno
 * value. */
int overflow_start(struct thread *thread);
void overflow_stop(struct thread *thread);

/* In the helper thread: makes an event's overflows signal the thread that started the helper. */
void overflow_direct_signal(long file, int tid);

/* Forgets the parent's counter, since a child inherits no pending signal. */
void overflow_after_fork(void);

/* Passes one overflow on to the module. */
void overflow_deliver(struct thread *thread, const ucontext_t *context);

/* Whether this is the SIGIO that the kernel sends when it has dropped an overflow's signal. If so,
 * it warns. */
bool overflow_was_dropped(int signal, const siginfo_t *info);

#endif
