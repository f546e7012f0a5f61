/* Starts and ends the measurement of each thread. */
#ifndef LIBSSRT_LIFECYCLE_THREADS_H
#define LIBSSRT_LIFECYCLE_THREADS_H

#include "libssrt/base/thread.h"

/* Takes the calling thread on. The first is not for signal handlers. */
bool threads_start(void);
void threads_after_fork(void);

/* A state for a new thread. */
struct thread *threads_allocate(void);
void threads_release(struct thread *thread);

#endif
