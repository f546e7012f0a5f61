/* The fpe experiment's hooks. Each runs its call with the program's own traps and signal mask in
 * place, so that the call neither shows ours nor passes them on. */
#include "libssrt/capture/fpe/traps.h"
#include "libssrt/sdk/interpose.h"

// clang-format off
#define ENVIRONMENT(X)                                                                             \
    X(fegetenv) X(fesetenv) X(feholdexcept) X(feupdateenv) X(fegetmode) X(fesetmode)               \
    X(feenableexcept) X(fedisableexcept) X(feclearexcept) X(fesetexcept) X(fesetexceptflag)
#define MASKS(X)                                                                                   \
    X(sigprocmask) X(pthread_sigmask) X(sigblock) X(sigsetmask) X(siggetmask) X(sighold)           \
    X(sigrelse) X(sigset)
#define SPAWNERS(X)                                                                                \
    X(pthread_create) X(thrd_create) X(posix_spawn) X(posix_spawnp) X(system) X(popen)

/* These may start a thread that no hook sees, and that thread has every signal blocked. */
#define HIDDEN_SPAWNERS(X)                                                                         \
    X(timer_create) X(mq_notify) X(aio_read) X(aio_read64) X(aio_write) X(aio_write64)             \
    X(aio_fsync) X(aio_fsync64) X(lio_listio) X(lio_listio64) X(getaddrinfo_a)
#define FUNCTIONS(X)                                                                               \
    ENVIRONMENT(X) MASKS(X) SPAWNERS(X) HIDDEN_SPAWNERS(X)                                         \
    X(syscall) X(setcontext) X(swapcontext)
// clang-format on

enum { FUNCTIONS(NEXT_INDEX) };
NEXT_DEFINE(static, FUNCTIONS)

static long call_without_traps(void *real, const long *arguments) {
    traps_suspend();
    long result = next_call_untyped(real, arguments);
    traps_resume();
    return result;
}

static long call_in_program_state(void *real, const long *arguments) {
    traps_restore_program_state();
    long result = next_call_untyped(real, arguments);
    traps_apply_own_state();
    return result;
}

#define WITHOUT_TRAPS(name) HOOK_UNTYPED(name, return call_without_traps(real, arguments);)
#define IN_PROGRAM_STATE(name) HOOK_UNTYPED(name, return call_in_program_state(real, arguments);)
ENVIRONMENT(WITHOUT_TRAPS)
MASKS(IN_PROGRAM_STATE)
SPAWNERS(IN_PROGRAM_STATE)
HIDDEN_SPAWNERS(IN_PROGRAM_STATE)

HOOK_UNTYPED(syscall, return (a == SYS_rt_sigprocmask ? call_in_program_state
                                                      : next_call_untyped)(real, arguments);)

HOOK int setcontext(const ucontext_t *next) {
    traps_check_saved_context((ucontext_t *)next);
    return NEXT(setcontext)(next);
}

/* This must end in a tail call, because the saved context may be resumed more than once. */
HOOK int swapcontext(ucontext_t *restrict saved, const ucontext_t *restrict next) {
    traps_check_saved_context((ucontext_t *)next);
    return NEXT(swapcontext)(saved, next);
}
