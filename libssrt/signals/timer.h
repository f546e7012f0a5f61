/* Runs per-thread timers and counters, on a signal that the program cannot see. sdk/module.h
 * declares the functions that modules use. Async-signal-safe. */
#ifndef LIBSSRT_SIGNALS_TIMER_H
#define LIBSSRT_SIGNALS_TIMER_H

#include "libssrt/base/thread.h"
#include "libssrt/signals/timer_signal.h"

/* Makes the calling thread do the periodic work. Call it with the lock held, after the modules have
 * started their timers. */
void timer_start_periodic(struct thread *thread);
void timers_stop(struct thread *thread); /* stops all the thread's timers, and its events */

/* Starts the calling thread's counter again after a failed exec. */
void timer_restart_counter(struct thread *thread);

/* Installs the handler for TIMER_SIGNAL. It is never removed. */
void timer_take_signal(void);

/* Measures what the timers' signals cost. TIMER_SIGNAL must not be blocked. */
void timer_calibrate(void);

/* Installs the handler again if glibc has replaced it. libss calls this after any call that may
 * have created the process's first extra thread. */
SSRT_PRIVATE void ssrt_timer_reclaim_signal(void);

#endif
