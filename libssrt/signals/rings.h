/* Runs per-thread perf events that write their samples to a ring buffer. The ring's mapping keeps
 * the event alive, so it needs no descriptor. sdk/module.h declares the functions that a module
 * uses. Async-signal-safe. */
#ifndef LIBSSRT_SIGNALS_RINGS_H
#define LIBSSRT_SIGNALS_RINGS_H

#include "libssrt/base/thread.h"

/* Opens one of the calling thread's rings. It needs the lock and a handler for TIMER_SIGNAL, and
 * returns 0 or an errno value. */
int rings_open(struct thread *thread, enum module_id module, unsigned ring,
               const struct perf_event_attr *attributes, bool signals);
void rings_close(struct thread *thread);

/* Whether an overflow's signal is from a ring, and not from a sampler's counter. */
bool rings_sent(const siginfo_t *info);
void rings_deliver(struct thread *thread, const ucontext_t *context);

#endif
