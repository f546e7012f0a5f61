/* What libss calls in libssrt: the API under private names, and the events of a process's life.
 * With no experiment each does nothing. All keep errno, and are async-signal-safe unless noted. */
#ifndef LIBSSRT_HOOKS_H
#define LIBSSRT_HOOKS_H

#include "libssrt/module.h"

#include <limits.h>

/* The routines of the API that take and give nothing. */
#define SSRT_PLAIN_ROUTINES(X)                                                                     \
    X(buffer_clear)                                                                                \
    X(experiment_stop)                                                                             \
    X(experiment_init)                                                                             \
    X(experiment_shutdown)                                                                         \
    X(experiment_suspend)                                                                          \
    X(experiment_restart)

#define SSRT_DECLARE_ROUTINE(name) SSRT_PRIVATE void ssrt_api_##name(void);
SSRT_PLAIN_ROUTINES(SSRT_DECLARE_ROUTINE)

/* The label ends after `most` bytes or at a zero byte. */
SSRT_PRIVATE int ssrt_api_caliper_point(const char *label, size_t most);
SSRT_PRIVATE long ssrt_api_interface_routine(int op, void *context);

/* A new thread's start routine travels in its state. ssrt_thread_reserve() gives NULL if the thread
 * is not to be followed; otherwise the creator reports back, and the thread begins with it. */
struct ssrt_thread_start {
    void (*function)(void);
    void *argument;
};
SSRT_PRIVATE void *ssrt_thread_reserve(struct ssrt_thread_start start);
SSRT_PRIVATE void ssrt_thread_created(void *state, bool succeeded);
SSRT_PRIVATE struct ssrt_thread_start ssrt_thread_begin(void *state);

/* After any call that may have made the process's first thread. */
SSRT_PRIVATE void ssrt_timer_reclaim_signal(void);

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

/* Each runs the real call and hides the runtime's part in the result. */
typedef int ssrt_sigaction_function(int, const struct sigaction *, struct sigaction *);
SSRT_PRIVATE int ssrt_sigaction(ssrt_sigaction_function *real, int signal,
                                const struct sigaction *action, struct sigaction *old);
enum ssrt_signal_style { SSRT_SIGNAL_BSD, SSRT_SIGNAL_SYSV, SSRT_SIGNAL_SIGSET };
SSRT_PRIVATE sighandler_t ssrt_signal(sighandler_t (*real)(int, sighandler_t),
                                      enum ssrt_signal_style style, int signal,
                                      sighandler_t handler);
SSRT_PRIVATE int ssrt_siginterrupt(int (*real)(int, int), int signal, int interrupts);
SSRT_PRIVATE int ssrt_sigaltstack(int (*real)(const stack_t *, stack_t *), const stack_t *stack,
                                  stack_t *old);

/* Whether the caller runs on an alternate stack of the program's that the kernel does not know. */
SSRT_PRIVATE bool ssrt_signal_stack_is_hidden(void);

/* Before kill(), which must not return if it is fatal to the caller. */
SSRT_PRIVATE void ssrt_before_kill(int pid, int signal);

#endif
