/* fpe's hooks: each runs its call with the program's own traps and signal mask in place. */
#include "libssrt/capture/fpe/arming.h"
#include "libssrt/sdk/interpose.h"

// clang-format off
#define ENVIRONMENT(X)                                                                             \
    X(fegetenv) X(fesetenv) X(feholdexcept) X(feupdateenv) X(fegetmode) X(fesetmode)               \
    X(feenableexcept) X(fedisableexcept) X(feclearexcept) X(fesetexcept) X(fesetexceptflag)
#define MASKS(X)                                                                                   \
    X(sigprocmask) X(pthread_sigmask) X(sigblock) X(sigsetmask) X(siggetmask) X(sighold)           \
    X(sigrelse) X(sigset)
#define HEIRS(X) X(pthread_create) X(thrd_create) X(posix_spawn) X(posix_spawnp) X(system) X(popen)

/* These may start a thread that no hook sees, with every signal blocked. */
#define HIDDEN_HEIRS(X)                                                                            \
    X(timer_create) X(mq_notify) X(aio_read) X(aio_read64) X(aio_write) X(aio_write64)             \
    X(aio_fsync) X(aio_fsync64) X(lio_listio) X(lio_listio64) X(getaddrinfo_a)
#define FUNCTIONS(X)                                                                               \
    ENVIRONMENT(X) MASKS(X) HEIRS(X) HIDDEN_HEIRS(X) X(syscall) X(setcontext) X(swapcontext)
// clang-format on

enum { FUNCTIONS(NEXT_INDEX) };
NEXT_DEFINE(static, FUNCTIONS)

static long call_held(void *real, const long *arguments) {
    arming_hold();
    long result = next_call_untyped(real, arguments);
    arming_release();
    return result;
}

static long call_revealed(void *real, const long *arguments) {
    arming_reveal();
    long result = next_call_untyped(real, arguments);
    arming_conceal();
    return result;
}

#define HELD(name) HOOK_UNTYPED(name, return call_held(real, arguments);)
#define REVEALED(name) HOOK_UNTYPED(name, return call_revealed(real, arguments);)
ENVIRONMENT(HELD)
MASKS(REVEALED)
HEIRS(REVEALED)
HIDDEN_HEIRS(REVEALED)

HOOK_UNTYPED(syscall,
             return (a == SYS_rt_sigprocmask ? call_revealed : next_call_untyped)(real, arguments);)

HOOK int setcontext(const ucontext_t *next) {
    arming_check_saved((ucontext_t *)next);
    return NEXT(setcontext)(next);
}

/* A tail call, since the saved context may be resumed more than once. */
HOOK int swapcontext(ucontext_t *restrict saved, const ucontext_t *restrict next) {
    arming_check_saved((ucontext_t *)next);
    return NEXT(swapcontext)(saved, next);
}
