// flags: -pthread
// Relies on open returning the lowest free descriptor, including to redirect stdin and stderr.
// No low number may be taken, even for a moment, by anything but the program.
#include "tests/hazards/hazard.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static atomic_int stop;

static void *compute(void *unused) {
    while (!stop) {
        void *volatile block = malloc(100);
        for (volatile int i = 0; i < 20000; i++) {
        }
        free(block);
    }
    return unused;
}

static void expect_number(int wanted, const char *why) {
    for (double end = now() + 0.15; now() < end;) {
        int fd = open("/dev/null", O_RDWR);
        require(fd == wanted, why);
        close(fd);
    }
    require(open("/dev/null", O_RDWR) == wanted, why);
}

int main(void) {
    pthread_t thread;
    int first_free = 0, flags;
    // An inherited descriptor cannot be close-on-exec, so one that is was opened in this process.
    for (; (flags = fcntl(first_free, F_GETFD)) != -1; first_free++)
        require(!(flags & FD_CLOEXEC), "a low descriptor was taken before main");
    require(!pthread_create(&thread, NULL, compute, NULL), "pthread_create failed");
    expect_number(first_free, "open skipped the lowest free descriptor");
    close(STDIN_FILENO);
    expect_number(STDIN_FILENO, "open did not replace stdin");
    close(STDERR_FILENO);
    expect_number(STDERR_FILENO, "open did not replace stderr");
    stop = 1;
    pthread_join(thread, NULL);
    pass();
    return 0;
}
