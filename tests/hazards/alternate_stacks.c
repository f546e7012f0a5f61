// flags: -D_FORTIFY_SOURCE=2
// Uses alternate signal stacks: none, a roomy one, a barely sufficient one, and one for overflows,
// with and without SS_AUTODISARM. Each must read back as set, and each handler must run on the
// stack that the program chose.
#include "tests/hazards/hazard.h"

#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

enum { PAGE = 4096, AUTODISARM = (int)(1u << 31) };

static volatile uintptr_t handler_frame;
static volatile int bottomless = 1;
static sigjmp_buf recovery;
static sem_t handling, changed;

static void note_frame(int signal) {
    (void)signal;
    handler_frame = (uintptr_t)__builtin_frame_address(0);
    burn(0.05);
}

static void recover(int signal) {
    siglongjmp(recovery, signal);
}

static int descend(int depth) {
    volatile char frame[512] = {(char)depth};
    return bottomless ? descend(depth + 1) + frame[0] : 0;
}

static void expect_none(void) {
    stack_t seen;
    require(!sigaltstack(NULL, &seen) && seen.ss_flags == SS_DISABLE && !seen.ss_size,
            "there is an alternate stack that the program did not set");
    raise(SIGUSR1);
}

static void use_stack(size_t size, int flags) {
    char *area =
        mmap(NULL, PAGE + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    stack_t own = {.ss_sp = area + PAGE, .ss_flags = flags, .ss_size = size}, seen;
    require(area != MAP_FAILED && !mprotect(area, PAGE, PROT_NONE), "mmap failed");
    require(!sigaltstack(&own, &seen) && seen.ss_flags == SS_DISABLE, "the old stack is wrong");
    require(!sigaltstack(NULL, &seen) && seen.ss_sp == own.ss_sp && seen.ss_size == size,
            "the stack does not read back");
    burn(0.05);
    raise(SIGUSR1);
    require(handler_frame - (uintptr_t)own.ss_sp < size, "the handler ran on another stack");
    if (!sigsetjmp(recovery, 1))
        descend(0);
    require(!sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL), "cannot disable the stack");
    munmap(area, PAGE + size);
    burn(0.05);
    expect_none();
}

static int descend_by(int kibibytes) {
    volatile char frame[1024] = {(char)kibibytes};
    if (!kibibytes)
        burn(0.02);
    return kibibytes ? descend_by(kibibytes - 1) + frame[0] : 0;
}

static void go_deep(int signal) {
    (void)signal;
    descend_by(1000);
}

static void *raise_without_a_stack(void *unused) {
    raise(SIGUSR2);
    return unused;
}

static void *change_group(void *unused) {
    require(!setgid(getgid()), "setgid failed");
    return unused;
}

static void in_thread(void *(*function)(void *)) {
    pthread_t thread;
    require(!pthread_create(&thread, NULL, function, NULL) && !pthread_join(thread, NULL),
            "a thread failed");
}

static void change_group_meanwhile(int signal) {
    (void)signal;
    burn(0.02);
    sem_post(&handling);
    while (sem_wait(&changed) != 0) {
    }
}

static void *change_group_in_turn(void *unused) {
    while (sem_wait(&handling) != 0) {
    }
    change_group(NULL);
    sem_post(&changed);
    return unused;
}

/* The kernel puts the second handler on top of the first, before that has begun. */
static void take_two_at_once(int flags) {
    static char area[24 << 10];
    sigaltstack(&(stack_t){.ss_sp = area, .ss_flags = AUTODISARM, .ss_size = sizeof area}, NULL);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = change_group_meanwhile, .sa_flags = flags},
              NULL);
    sigset_t both;
    sigemptyset(&both);
    sigaddset(&both, SIGUSR1);
    sigaddset(&both, SIGUSR2);
    sigprocmask(SIG_BLOCK, &both, NULL);
    pthread_t thread;
    require(!pthread_create(&thread, NULL, change_group_in_turn, NULL), "a thread failed");
    raise(SIGUSR1);
    raise(SIGUSR2);
    sigprocmask(SIG_UNBLOCK, &both, NULL);
    pthread_join(thread, NULL);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

static stack_t disarming;

static void arm_again(int signal) {
    volatile char frame[512] = {(char)signal};
    stack_t seen;
    require(!sigaltstack(&disarming, &seen) && seen.ss_flags == SS_DISABLE && !seen.ss_size,
            "a handler's stack is not disarmed");
    burn(0.05);
    require(frame[0] == signal && !sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL),
            "a handler's frame was overwritten");
}

static ucontext_t outside, inside;

static void switch_out(int signal) {
    volatile char frame[512] = {(char)signal};
    swapcontext(&inside, &outside);
    require(frame[0] == signal, "a suspended handler's frame was overwritten");
}

static void work_outside(void) {
    burn(0.05);
    expect_none();
}

static void expect_disarming_after(void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
    sigfillset(&action.sa_mask);
    sigaction(SIGUSR2, &action, NULL);
    raise(SIGUSR2);
    stack_t seen;
    require(!sigaltstack(NULL, &seen) && seen.ss_sp == disarming.ss_sp &&
                seen.ss_flags == AUTODISARM,
            "the stack is not back after its handler");
}

static stack_t saved;

static void save_and_jump(int signal, siginfo_t *info, void *context) {
    (void)info;
    saved = ((ucontext_t *)context)->uc_stack;
    siglongjmp(recovery, signal);
}

static void arm_from_context(void) {
    sigaction(
        SIGUSR2,
        &(struct sigaction){.sa_sigaction = save_and_jump, .sa_flags = SA_ONSTACK | SA_SIGINFO},
        NULL);
    if (!sigsetjmp(recovery, 1))
        raise(SIGUSR2);
    expect_none();
    require(saved.ss_sp == disarming.ss_sp && !sigaltstack(&saved, NULL),
            "a handler's context names another stack");
}

static void disable_on_return(int signal, siginfo_t *info, void *context) {
    (void)signal, (void)info;
    ((ucontext_t *)context)->uc_stack.ss_flags = SS_DISABLE;
}

static void expect_none_in_handler(int signal) {
    (void)signal;
    expect_none();
}

static void use_disarming_stack(size_t size) {
    static char area[1 << 16], other[1 << 16];
    /* Too small for any signal, if the kernel accepts it at all. */
    sigaltstack(&(stack_t){.ss_sp = area, .ss_flags = AUTODISARM, .ss_size = 2048}, NULL);
    burn(0.05);
    disarming = (stack_t){.ss_sp = area, .ss_flags = AUTODISARM, .ss_size = size};
    sigaltstack(&disarming, NULL);
    arm_from_context();
    expect_disarming_after(arm_again);
    getcontext(&outside);
    outside.uc_stack = (stack_t){.ss_sp = other, .ss_size = sizeof other};
    outside.uc_link = &inside;
    makecontext(&outside, work_outside, 0);
    expect_disarming_after(switch_out);
    if (size == sizeof area) {
        sigaction(SIGUSR2, &(struct sigaction){.sa_handler = expect_none_in_handler}, NULL);
        raise(SIGUSR2);
    }
    sigaction(
        SIGUSR2,
        &(struct sigaction){.sa_sigaction = disable_on_return, .sa_flags = SA_ONSTACK | SA_SIGINFO},
        NULL);
    raise(SIGUSR2);
    expect_none();
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

static void leave_unmasked(int signal) {
    stack_t seen;
    require(!sigaltstack(NULL, &seen) && seen.ss_flags == SS_ONSTACK && sigaltstack(&seen, NULL),
            "a handler does not see that it is on its stack");
    siglongjmp(recovery, signal);
}

/* A checked jump that goes down in memory, and restores no mask. */
__attribute__((noinline)) static void jump_down(void) {
    if (!sigsetjmp(recovery, 0))
        raise(SIGURG);
}

static void use_local_stack(void) {
    char area[24 << 10];
    sigaltstack(&(stack_t){.ss_sp = area, .ss_size = sizeof area}, NULL);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = go_deep, .sa_flags = SA_ONSTACK}, NULL);
    sigaction(SIGURG, &(struct sigaction){.sa_handler = leave_unmasked, .sa_flags = SA_ONSTACK},
              NULL);
    in_thread(raise_without_a_stack);
    jump_down();
    in_thread(change_group);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif

int main(void) {
    setrlimit(RLIMIT_STACK, &(struct rlimit){4 << 20, 4 << 20});
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = note_frame, .sa_flags = SA_ONSTACK}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = recover, .sa_flags = SA_ONSTACK}, NULL);
    expect_none();
    require((uintptr_t)__builtin_frame_address(0) - handler_frame < 1 << 16,
            "a handler left the thread's stack though no other was set");
    size_t frame = getauxval(AT_MINSIGSTKSZ);
    for (int disarms = 0; disarms < 2; disarms++) {
        use_stack(1 << 16, disarms ? AUTODISARM : 0);
        use_stack((frame ? frame : PAGE) + 2048, disarms ? AUTODISARM : 0);
    }
    sem_init(&handling, 0, 0);
    sem_init(&changed, 0, 0);
    take_two_at_once(SA_ONSTACK);
    take_two_at_once(0);
    use_disarming_stack(24 << 10);
    use_disarming_stack(1 << 16);
    use_local_stack();
    pass();
    return 0;
}
