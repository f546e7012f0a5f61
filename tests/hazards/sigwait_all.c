// flags: -pthread
// Blocks every signal and collects them with sigwait and signalfd, as servers do.
// Only the signals that the program sent may arrive or be pending, and the mask must read back.
#include "tests/hazards/hazard.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <time.h>
#include <unistd.h>

static sigset_t everything;

static void *send_signals(void *unused) {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    for (int sig = 1; sig < NSIG; sig++)
        if (sig != SIGKILL && sig != SIGSTOP && sigismember(&everything, sig) == 1)
            require(sigismember(&mask, sig) == 1, "a blocked signal reads back as unblocked");
    for (int i = 0; i < 20; i++) {
        burn(0.015);
        sigqueue(getpid(), SIGRTMIN, (union sigval){.sival_int = i});
    }
    return unused;
}

int main(void) {
    pthread_t thread;
    sigset_t pending;
    sigfillset(&everything);
    sigdelset(&everything, SIGWINCH); // A terminal may send this at any time.
    pthread_sigmask(SIG_SETMASK, &everything, NULL);
    int fd = signalfd(-1, &everything, 0);
    require(!pthread_create(&thread, NULL, send_signals, NULL), "pthread_create failed");
    for (int i = 0; i < 20; i++) {
        struct signalfd_siginfo info;
        int sig;
        burn(0.008);
        if (i < 10)
            require(!sigwait(&everything, &sig) && sig == SIGRTMIN, "sigwait got a foreign signal");
        else
            require(read(fd, &info, sizeof info) > 0 && (int)info.ssi_signo == SIGRTMIN &&
                        info.ssi_int == i,
                    "signalfd got a foreign signal");
    }
    pthread_join(thread, NULL);
    burn(0.05);
    sigpending(&pending);
    for (int sig = 1; sig < NSIG; sig++)
        require(sigismember(&pending, sig) != 1, "a foreign signal is pending");
    pass();
    return 0;
}
