/* Raises known numbers of floating-point exceptions, and prints each result and the flags after it,
 * bit for bit. The argument names a way to go about it. */
#include "tests/hazards/hazard.h"

#include <fenv.h>
#include <float.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <xmmintrin.h>

static volatile double zero, one = 1, huge = DBL_MAX, tiny = DBL_MIN, result;
static volatile int whole_zero;
static sigjmp_buf escape;

static void show(void) {
    printf("%a %x\n", result, (unsigned)fetestexcept(FE_ALL_EXCEPT));
}

#define RAISER(name, expression)                                                                   \
    __attribute__((noinline)) static void name(long count) {                                       \
        for (long i = 0; i < count; i++)                                                           \
            result = expression;                                                                   \
        show();                                                                                    \
    }

RAISER(invalid, zero / zero)
RAISER(divide, -one / zero)
RAISER(overflow, huge * 3)
RAISER(underflow, tiny / 3)
RAISER(exactly_tiny, tiny / 4)

static void *all_kinds(void *unused) {
    exactly_tiny(50);
    invalid(100);
    divide(200);
    overflow(300);
    underflow(400);
    exactly_tiny(50);
    feclearexcept(FE_ALL_EXCEPT);
    exactly_tiny(50);
    return unused;
}

static void plainly(void) {
    all_kinds(NULL);
}

static void show_mask(void) {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    printf("%d %d\n", sigismember(&mask, SIGFPE), sigismember(&mask, SIGTRAP));
}

static void *show_mask_and_raise(void *unused) {
    show_mask();
    return all_kinds(unused);
}

static void in_blocked_thread(void) {
    sigset_t all;
    pthread_t thread;
    int signal = 0;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    pthread_create(&thread, NULL, show_mask_and_raise, NULL);
    pthread_join(thread, NULL);
    kill(getpid(), SIGFPE);
    sigwait(&all, &signal);
    printf("%d\n", signal);
    show_mask();
}

static void in_child(void) {
    printf("%d\n", status_of(plainly));
}

static void after_resets(void) {
    fenv_t held;
    fesetenv(FE_DFL_ENV);
    fedisableexcept(FE_ALL_EXCEPT);
    feholdexcept(&held);
    printf("%x %x\n", (unsigned)fegetexcept(), held.__mxcsr);
    signal(SIGFPE, SIG_IGN);
    signal(SIGTRAP, SIG_DFL);
    plainly();
}

static void caught(int signal, siginfo_t *info, void *context) {
    (void)context;
    printf("caught %d %d\n", signal, info->si_code);
    siglongjmp(escape, 1);
}

/* The program's own traps and faults reach its handler, and no other does. */
static void with_own_handler(void) {
    struct sigaction action = {.sa_sigaction = caught, .sa_flags = SA_SIGINFO}, seen;
    sigaction(SIGFPE, &action, NULL);
    sigaction(SIGTRAP, &action, NULL);
    sigaction(SIGFPE, NULL, &seen);
    printf("%d %x\n", seen.sa_sigaction == caught, (unsigned)seen.sa_flags);
    plainly();
    if (!sigsetjmp(escape, 1))
        whole_zero = 7 / whole_zero;
    if (!sigsetjmp(escape, 1))
        raise(SIGTRAP);
    feenableexcept(FE_OVERFLOW);
    if (!sigsetjmp(escape, 1))
        overflow(1);
    show_mask();
}

static void dying_of_own_trap(void) {
    invalid(100);
    fflush(stdout);
    feenableexcept(FE_DIVBYZERO);
    divide(1);
}

static void with_sigfpe_blocked(void) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGFPE);
    sigprocmask(SIG_BLOCK, &only, NULL);
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < 0.3)
        result = zero / zero;
    feclearexcept(FE_ALL_EXCEPT);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    plainly();
}

/* Long enough for several of the kernel's ticks. */
static void compute(void) {
    for (double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.05;
         seconds_on(CLOCK_THREAD_CPUTIME_ID) < end;)
        burn(0.001);
}

static void after_vfork(void) {
    if (vfork() == 0) { // NOLINT(clang-analyzer-security.insecureAPI.vfork): it is under test
        execl("/bin/true", "true", NULL);
        _exit(1);
    }
    wait(NULL);
    compute();
    plainly();
}

static sigset_t set_of(int signal) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal);
    return set;
}

static void after_a_jump_out_of_sigprocmask(void) {
    sigset_t only = set_of(SIGUSR1);
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = caught, .sa_flags = SA_SIGINFO}, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
    raise(SIGUSR1);
    if (!sigsetjmp(escape, 1))
        sigprocmask(SIG_UNBLOCK, &only, NULL);
    compute();
    plainly();
}

static void after_a_jump_that_blocks_sigfpe(void) {
    sigset_t only = set_of(SIGFPE);
    sigprocmask(SIG_BLOCK, &only, NULL);
    if (!sigsetjmp(escape, 1)) {
        sigprocmask(SIG_UNBLOCK, &only, NULL);
        siglongjmp(escape, 1);
    }
    invalid(1);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    plainly();
}

static void with_own_trap_masked_in_mxcsr(void) {
    feenableexcept(FE_INVALID);
    _MM_SET_EXCEPTION_MASK(_MM_GET_EXCEPTION_MASK() | _MM_MASK_INVALID);
    compute();
    invalid(1);
    fedisableexcept(FE_INVALID);
    plainly();
}

static void in_a_storm(void) {
    invalid(100000000);
    divide(200);
}

#define NAMED(way)                                                                                 \
    { #way, way }

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {NAMED(plainly),
                NAMED(in_blocked_thread),
                NAMED(in_child),
                NAMED(after_resets),
                NAMED(with_own_handler),
                NAMED(in_a_storm),
                NAMED(dying_of_own_trap),
                NAMED(with_sigfpe_blocked),
                NAMED(after_vfork),
                NAMED(after_a_jump_out_of_sigprocmask),
                NAMED(after_a_jump_that_blocks_sigfpe),
                NAMED(with_own_trap_masked_in_mxcsr)};
    for (size_t i = 0; argc > 1 && i < sizeof ways / sizeof *ways; i++)
        if (strcmp(argv[1], ways[i].name) == 0)
            ways[i].run();
    return 0;
}
