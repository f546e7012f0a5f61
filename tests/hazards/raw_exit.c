// flags: -lrt
// Leaves by _exit, _Exit and quick_exit, also from a handler that interrupts malloc.
// The status must be kept, and buffered output and atexit handlers must stay unflushed and unrun.
#include "tests/hazards/hazard.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void must_not_run(void) {
    _exit(write(1, "an atexit handler ran\n", 22) != 0);
}

static void leave_now(int sig) {
    (void)sig;
    _exit(9);
}

static void leave(int how, int status) {
    static char buffer[BUFSIZ];
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    timer_t timer;
    FILE *out = fdopen(dup(STDOUT_FILENO), "w");
    setvbuf(out, buffer, _IOFBF, sizeof buffer);
    fputs("buffered output was flushed\n", out);
    atexit(must_not_run);
    burn(0.02);
    if (how == 0)
        _exit(status);
    if (how == 1)
        _Exit(status);
    if (how == 2)
        quick_exit(status);
    signal(SIGUSR1, leave_now);
    require(!timer_create(CLOCK_MONOTONIC, &event, &timer), "timer_create failed");
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 10000000}, NULL);
    for (;;) {
        void *volatile block = malloc(5000);
        free(block);
    }
}

int main(void) {
    int output[2], status = 0;
    require(!pipe(output), "pipe failed");
    for (int round = 0; round < 16; round++) {
        pid_t child = fork();
        if (child == 0 && dup2(output[1], STDOUT_FILENO) >= 0)
            leave(round % 4, 9);
        require(child > 0 && waitpid(child, &status, 0) == child, "fork or waitpid failed");
        require(WIFEXITED(status) && WEXITSTATUS(status) == 9, "a child ended the wrong way");
    }
    close(output[1]);
    require(read(output[0], &status, 1) == 0, "a child's buffered output was flushed");
    pass();
    fflush(stdout);
    leave(0, 0);
}
