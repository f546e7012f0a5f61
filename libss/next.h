/* The functions that the hooks pass on to. All are looked up together, before main or at the first
 * hook, because dlsym is unfit for a signal handler and would wipe the program's dlerror. */
#ifndef LIBSS_NEXT_H
#define LIBSS_NEXT_H

#include <features.h>

#define HOOK __attribute__((visibility("default")))

// clang-format off

/* From 2.34 these are in libc, and each may make the process's first thread. */
#if __GLIBC_PREREQ(2, 34)
#define NEXT_THREAD_MAKERS(X)                                                                      \
    X(timer_create) X(mq_notify) X(getaddrinfo_a) X(aio_read) X(aio_read64) X(aio_write)           \
    X(aio_write64) X(aio_fsync) X(aio_fsync64) X(lio_listio) X(lio_listio64)
#else
#define NEXT_THREAD_MAKERS(X)
#endif

#define NEXT_FUNCTIONS(X)                                                                          \
    NEXT_THREAD_MAKERS(X) X(pthread_create) X(thrd_create)                                         \
    X(_Fork) X(daemon) X(system) X(execve) X(execvpe) X(fexecve) X(execveat)                       \
    X(_exit) X(_Exit) X(quick_exit) X(dlclose) X(kill)                                             \
    X(sigaction) X(__sigaction) X(signal) X(bsd_signal) X(ssignal) X(sysv_signal)                  \
    X(__sysv_signal) X(sigset) X(siginterrupt) X(sigaltstack)

// clang-format on

#define NEXT_INDEX(name) NEXT_##name,
enum next_index { NEXT_FUNCTIONS(NEXT_INDEX) NEXT_COUNT };

void *next_function(enum next_index index);

/* The next definition of a function, with that function's type. */
#define NEXT(name) ((__typeof__(name) *)next_function(NEXT_##name))

#endif
