/* Per-thread timers, on a signal that the program cannot see. Async-signal-safe. */
#ifndef LIBSSRT_SIGNALS_TIMER_H
#define LIBSSRT_SIGNALS_TIMER_H

#include "libssrt/base/thread.h"
#include "libssrt/signals/timer_signal.h"

/* For the calling thread, under the lock. `slot` is a module or THREAD_PERIODIC_TIMER. */
bool timer_start(struct thread *thread, int slot, uint64_t period_ns);
void timers_stop(struct thread *thread); /* and its counter */

/* Restarts. */
void timer_restart_counter(struct thread *thread);

/* Installs the handler, for good. */
void timer_take_signal(void);

/* After any call that may have made the process's first thread. */
SSRT_PRIVATE void ssrt_timer_reclaim_signal(void);

#endif
