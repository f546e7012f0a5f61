/* Declares what libss calls when the program creates a thread, forks, execs, exits or unloads a
 * library. Without an experiment these functions record nothing. All preserve errno, and are
 * async-signal-safe unless noted. */
#ifndef LIBSSRT_LIFECYCLE_HOOKS_H
#define LIBSSRT_LIFECYCLE_HOOKS_H

#include "libssrt/base/thread.h"

/* The creating thread calls ssrt_thread_reserve(), which stores the start routine in a new thread
 * state. It returns that state, or NULL if the thread will not be measured. The creator then
 * reports with ssrt_thread_created() whether the thread was made. The new thread calls
 * ssrt_thread_begin(), which returns its start routine. */
SSRT_PRIVATE void *ssrt_thread_reserve(struct ssrt_thread_start start);
SSRT_PRIVATE void ssrt_thread_created(void *state, bool succeeded);
SSRT_PRIVATE struct ssrt_thread_start ssrt_thread_begin(void *state);

/* Makes all later helper threads share the program's descriptor table. */
SSRT_PRIVATE void ssrt_before_mq_notify(void);

/* Called in the child of a fork. */
SSRT_PRIVATE void ssrt_after_fork(void);

/* Called before and after system(). `begun` is the result of the first. */
SSRT_PRIVATE uint64_t ssrt_system_begin(void);
SSRT_PRIVATE void ssrt_system_end(const char *command, uint64_t begun);

/* A program that is about to be started. */
struct ssrt_program {
    const char *path; /* NULL if a descriptor names it */
    char *const *arguments, *const *environment;
    bool searches; /* a path without a slash is looked for in PATH */
    bool replaces; /* by exec, and not by posix_spawn() */
};

SSRT_PRIVATE void ssrt_before_program(const struct ssrt_program *program);
SSRT_PRIVATE void ssrt_after_program(void);

/* ssrt_exit() records the end of the process. ssrt_quick_exit() only saves the status, for the
 * handler that quick_exit() runs last. */
SSRT_PRIVATE void ssrt_exit(int status);
SSRT_PRIVATE void ssrt_quick_exit(int status);

/* Calls `exec`, which returns only on failure, with `environment` or a copy of it. */
SSRT_PRIVATE int ssrt_exec(int (*exec)(void *call, char *const *environment), void *call,
                           char *const *environment);

/* Calls daemon(). Its parent process exits inside libc, where no hook sees it. */
SSRT_PRIVATE int ssrt_daemon(int (*real)(int, int), int keep_folder, int keep_descriptors);

/* Calls dlclose(). `caller` is the return address of the program's call. Not for signal
 * handlers. */
SSRT_PRIVATE int ssrt_dlclose(int (*real)(void *), void *handle, const void *caller);

#endif
