// flags: -pthread -Wno-deprecated-declarations
// Sets actions through every interface, with one-shot, restart and mask options, and dies by them.
// Each must read back and behave as asked, and a fatal signal must stop every thread at once.
#include "tests/hazards/hazard.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>

static volatile sig_atomic_t calls, other_was_blocked, own_was_blocked;

static void note(int signal) {
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    other_was_blocked = sigismember(&mask, SIGUSR2);
    own_was_blocked = sigismember(&mask, signal);
    calls++;
}

static void install_again(int signal) {
    const int flags = (int)(SA_RESETHAND | SA_ONSTACK);
    sigaction(signal, &(struct sigaction){.sa_handler = install_again, .sa_flags = flags}, NULL);
    calls++;
}

/* One is pending for the thread and one for the process. */
static void one_shot_twice(int signal) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal);
    install_again(signal);
    calls = 0;
    sigprocmask(SIG_BLOCK, &set, NULL);
    raise(signal);
    kill(getpid(), signal);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    require(calls == 2, "a pending signal was lost");
}

static void one_shot(int signal) {
    const int flags = (int)(SA_RESETHAND | SA_NODEFER | SA_ONSTACK);
    struct sigaction action = {.sa_handler = note, .sa_flags = flags}, seen;
    sigaddset(&action.sa_mask, SIGUSR2);
    sigaction(signal, &action, NULL);
    sigaction(signal, NULL, &seen);
    require(seen.sa_handler == note && sigismember(&seen.sa_mask, SIGUSR2) &&
                (seen.sa_flags & (flags | SA_SIGINFO | SA_RESTART)) == flags,
            "a one-shot action does not read back");
    calls = 0;
    raise(signal);
    require(calls == 1 && other_was_blocked && !own_was_blocked, "the handler's mask is wrong");
    require(!sigaction(signal, NULL, &seen) && seen.sa_handler == SIG_DFL, "it did not reset");
    require((seen.sa_flags & (flags | SA_SIGINFO | SA_RESTART)) == flags, "its flags changed");
}

static void old_interfaces(void) {
    int ends[2];
    char byte;
    require(sysv_signal(SIGHUP, note) != SIG_ERR && !raise(SIGHUP), "sysv_signal failed");
    require(sigset(SIGHUP, SIG_HOLD) == SIG_DFL, "sigset showed a foreign handler");
    require(sigset(SIGHUP, note) == SIG_HOLD && signal(SIGHUP, SIG_DFL) == note, "sigset is wrong");
    require(!sigignore(SIGHUP) && !raise(SIGHUP) && signal(SIGHUP, SIG_DFL) == SIG_IGN,
            "sigignore is wrong");
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = note, .sa_flags = SA_RESTART | SA_ONSTACK},
              NULL);
    siginterrupt(SIGALRM, 1);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    require(!pipe(ends) && read(ends[0], &byte, 1) < 0 && errno == EINTR, "no interruption");
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    require(sigaction(SIGKILL, &(struct sigaction){0}, NULL) < 0 && signal(99, note) == SIG_ERR,
            "an impossible action was accepted");
}

static void die_in_sigsuspend(void) {
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &all, NULL);
    raise(SIGTERM);
    sigsuspend(&none);
}

static void *kill_and_exit(void *unused) {
    kill(getpid(), SIGTERM);
    _exit(unused != NULL);
}

static void die_from_thread(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, kill_and_exit, NULL);
    pause();
}

static void abort_past_handler(void) {
    signal(SIGABRT, note);
    abort();
}

static void ignore_across_exec(void) {
    signal(SIGTERM, SIG_IGN);
    execl("/bin/sh", "sh", "-c", "kill -TERM $$", NULL);
}

int main(void) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (double end = now() + 0.3; now() < end;) {
        one_shot(SIGUSR1);
        one_shot(SIGSEGV);
        one_shot(SIGABRT);
        one_shot_twice(SIGWINCH);
        one_shot(SIGWINCH);
    }
    old_interfaces();
    require(status_of(die_in_sigsuspend) == SIGTERM, "sigsuspend outlived a fatal signal");
    for (int i = 0; i < 10; i++)
        require(status_of(die_from_thread) == SIGTERM, "kill returned from a fatal signal");
    require(WTERMSIG(status_of(abort_past_handler)) == SIGABRT, "abort did not end the process");
    require(status_of(ignore_across_exec) == 0, "an ignored signal killed the next program");
    pass();
    return 0;
}
