/* Hooks for the calls that create threads. */
#include "libss/next.h"
#include "libssrt/lifecycle/hooks.h"
#include "libssrt/signals/timer.h"

#include <pthread.h>
#include <threads.h>

/* Both start routines end in a tail call, so they do not appear in the thread's backtraces. */
static void *begin_posix(void *state) {
    struct ssrt_thread_start start = ssrt_thread_begin(state);
    return ((void *(*)(void *))start.function)(start.argument);
}

static int begin_c11(void *state) {
    struct ssrt_thread_start start = ssrt_thread_begin(state);
    return ((thrd_start_t)start.function)(start.argument);
}

HOOK int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                        void *(*function)(void *), void *argument) {
    void *state =
        ssrt_thread_reserve((struct ssrt_thread_start){(void (*)(void))function, argument});
    int error = state ? NEXT(pthread_create)(thread, attributes, begin_posix, state)
                      : NEXT(pthread_create)(thread, attributes, function, argument);
    ssrt_thread_created(state, !error);
    return error;
}

HOOK int thrd_create(thrd_t *thread, thrd_start_t function, void *argument) {
    void *state =
        ssrt_thread_reserve((struct ssrt_thread_start){(void (*)(void))function, argument});
    int result = state ? NEXT(thrd_create)(thread, begin_c11, state)
                       : NEXT(thrd_create)(thread, function, argument);
    ssrt_thread_created(state, result == thrd_success);
    return result;
}

#define THREAD_MAKER(name)                                                                         \
    HOOK_UNTYPED(name, if (NEXT_##name == NEXT_mq_notify && arguments[1]) ssrt_before_mq_notify(); \
                 long result = next_call_untyped(real, arguments); ssrt_timer_reclaim_signal();    \
                 return result;)
NEXT_THREAD_MAKERS(THREAD_MAKER)
