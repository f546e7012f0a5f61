/* Starts and ends the measurement of each thread. */
#ifndef LIBSSRT_LIFECYCLE_THREADS_H
#define LIBSSRT_LIFECYCLE_THREADS_H

#include "libssrt/base/thread.h"

/* Both start measuring the calling thread: the first at the start of the experiment, the second in
 * a forked child. threads_start() returns false if no thread key is left, and is not for signal
 * handlers. */
bool threads_start(void);
void threads_after_fork(void);

/* threads_allocate() returns a state for a new thread, or NULL if there is no memory.
 * threads_release() makes a state available for reuse. Both take the lock. */
struct thread *threads_allocate(void);
void threads_release(struct thread *thread);

#endif
