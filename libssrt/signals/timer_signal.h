/* Names the signal that the runtime's timers and counters send.
 *
 * glibc reserves signal 33 for setuid in threaded programs, and so already hides it: sigaction
 * refuses it, sigfillset leaves it out, and sigprocmask never blocks it. The runtime shares the
 * signal, and passes on those that glibc itself sends. So no call that sets a mask needs a hook,
 * and a thread that blocks everything is still sampled. */
#ifndef LIBSSRT_SIGNALS_TIMER_SIGNAL_H
#define LIBSSRT_SIGNALS_TIMER_SIGNAL_H

enum { TIMER_SIGNAL = 33 };

#endif
