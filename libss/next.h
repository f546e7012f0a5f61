/* Lists the libc functions that libss's hooks pass their calls on to. */
#ifndef LIBSS_NEXT_H
#define LIBSS_NEXT_H

#include "libssrt/sdk/interpose.h"

// clang-format off

/* Each of these may create the process's first extra thread, without a call of pthread_create that
 * a hook can see. */
#define NEXT_THREAD_MAKERS(X)                                                                      \
    X(timer_create) X(mq_notify) X(getaddrinfo_a) X(aio_read) X(aio_read64) X(aio_write)           \
    X(aio_write64) X(aio_fsync) X(aio_fsync64) X(lio_listio) X(lio_listio64)

#define NEXT_FUNCTIONS(X)                                                                          \
    NEXT_THREAD_MAKERS(X) X(pthread_create) X(thrd_create)                                         \
    X(_Fork) X(daemon) X(system) X(execve) X(execvpe) X(fexecve) X(execveat)                       \
    X(posix_spawn) X(posix_spawnp)                                                                 \
    X(_exit) X(_Exit) X(quick_exit) X(dlclose) X(kill)                                             \
    X(sigaction) X(__sigaction) X(signal) X(bsd_signal) X(ssignal) X(sysv_signal)                  \
    X(__sysv_signal) X(sigset) X(siginterrupt) X(sigaltstack) X(__longjmp_chk) X(siglongjmp)

// clang-format on

enum { NEXT_FUNCTIONS(NEXT_INDEX) };

void *next_function(unsigned index);

#endif
