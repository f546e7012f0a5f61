/* Handles the creating thread's side of the calls that start a thread. */
#include "libssrt/base/process.h"
#include "libssrt/control/state.h"
#include "libssrt/lifecycle/hooks.h"
#include "libssrt/lifecycle/threads.h"
#include "libssrt/sdk/module.h"
#include "libssrt/signals/timer.h"

void *ssrt_thread_reserve(struct ssrt_thread_start start) {
    ssrt_start();
    struct thread *thread = state_is_over() ? NULL : threads_allocate();
    if (thread)
        thread->start = start;
    return thread;
}

void ssrt_thread_created(void *state, bool succeeded) {
    if (state && !succeeded)
        threads_release(state);
    ssrt_timer_reclaim_signal();
}

/* Even a helper thread's empty descriptor table starts as a copy of the first 64 descriptors.
 * Closing a copy of a message queue's descriptor, on any thread, would cancel the program's
 * notification. */
void ssrt_before_mq_notify(void) {
    ssrt_start();
    if (!process_is_own())
        return;
    ssrt_lock();
    process->awaits_queue = true;
    ssrt_unlock();
}
