/* Per-thread timers, on a signal that the program cannot see. Async-signal-safe.
 *
 * glibc keeps signal 33 for setuid in threaded programs, and so already hides it: sigaction refuses
 * it, sigfillset leaves it out, and sigprocmask never blocks it. The runtime shares it, and passes
 * on what glibc itself sends. No mask needs a hook, and a thread that blocks everything is still
 * sampled. */
#ifndef LIBSSRT_TIMER_H
#define LIBSSRT_TIMER_H

#include "libssrt/thread.h"

enum { TIMER_SIGNAL = 33 };

/* For the calling thread, under the lock. `slot` is a module or THREAD_PULSE_TIMER. */
bool timer_start(struct thread *thread, int slot, uint64_t period_ns);
void timers_stop(struct thread *thread); /* and its counter */

/* Installs the handler, for good. */
void timer_take_signal(void);

#endif
