/* What libss calls in libssrt: the API under private names, and the events of a process's life.
 * With no experiment each does nothing. All keep errno, and are async-signal-safe unless noted. */
#ifndef LIBSSRT_LIFECYCLE_HOOKS_H
#define LIBSSRT_LIFECYCLE_HOOKS_H

#include "libssrt/base/thread.h"

/* A new thread's start routine travels in its state. ssrt_thread_reserve() gives NULL if the thread
 * is not to be followed; otherwise the creator reports back, and the thread begins with it. */
SSRT_PRIVATE void *ssrt_thread_reserve(struct ssrt_thread_start start);
SSRT_PRIVATE void ssrt_thread_created(void *state, bool succeeded);
SSRT_PRIVATE struct ssrt_thread_start ssrt_thread_begin(void *state);

/* From then on, errands share the program's descriptors. */
SSRT_PRIVATE void ssrt_before_mq_notify(void);

SSRT_PRIVATE void ssrt_after_fork(void);
SSRT_PRIVATE void ssrt_in_system(bool inside);
SSRT_PRIVATE void ssrt_exit(int status);
SSRT_PRIVATE void ssrt_quick_exit(int status);

/* Runs `exec`, which returns only on failure, with `environment` or a copy of it. */
SSRT_PRIVATE int ssrt_exec(int (*exec)(void *call, char *const *environment), void *call,
                           char *const *environment);

/* Runs daemon(), whose parent ends by a way that no hook sees. */
SSRT_PRIVATE int ssrt_daemon(int (*real)(int, int), int keep_folder, int keep_descriptors);

/* Not for signal handlers. */
SSRT_PRIVATE int ssrt_dlclose(int (*real)(void *), void *handle, const void *caller);

#endif
