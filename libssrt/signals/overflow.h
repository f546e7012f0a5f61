/* Per-thread counters of the kernel's perf_event interface, which signal each overflow as a timer
 * does. A counter lives on through one mapped page, with no descriptor. Async-signal-safe. */
#ifndef LIBSSRT_SIGNALS_OVERFLOW_H
#define LIBSSRT_SIGNALS_OVERFLOW_H

#include "libssrt/base/thread.h"

/* Sets the counter. */
void overflow_configure(enum module_id module, const struct counter *events, uint64_t every);

/* All are for the calling thread. A stopped counter can be started again. */
int overflow_start(struct thread *thread);
void overflow_stop(struct thread *thread);

/* A child inherits no pending signal. */
void overflow_after_fork(void);

/* Handles the signal of an overflow. */
void overflow_deliver(struct thread *thread, const ucontext_t *context);

/* Whether this is the SIGIO by which the kernel tells that an overflow's signal was dropped. */
bool overflow_was_dropped(int signal, const siginfo_t *info);

#endif
