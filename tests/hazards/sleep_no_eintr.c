// flags: -pthread
// The main thread waits in each kind of timed call while another thread computes.
// The program handles no signals, so no wait may fail with EINTR or end early.
#include "tests/hazards/hazard.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

static atomic_int stop;
static int failures;

static void *compute(void *unused) {
    while (!stop) {
    }
    return unused;
}

// Every wait below is for 40 ms.
static void check(const char *name, int timed_out, double *start) {
    if (!timed_out || now() - *start < 0.03) {
        printf("%s was cut short\n", name);
        failures++;
    }
    *start = now();
}

int main(void) {
    const struct timespec span = {0, 40000000};
    struct timeval limit = {0, 40000};
    struct timespec deadline;
    struct epoll_event event;
    int pair[2], epoll = epoll_create1(0);
    pthread_t thread;
    sem_t never;
    if (sem_init(&never, 0, 0) || socketpair(AF_UNIX, SOCK_STREAM, 0, pair) ||
        setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) ||
        pthread_create(&thread, NULL, compute, NULL)) {
        puts("setup failed");
        return 1;
    }
    double start = now();
    check("nanosleep", nanosleep(&span, NULL) == 0, &start);
    check("clock_nanosleep", clock_nanosleep(CLOCK_MONOTONIC, 0, &span, NULL) == 0, &start);
    check("usleep", usleep(40000) == 0, &start);
    check("poll", poll(NULL, 0, 40) == 0, &start);
    check("ppoll", ppoll(NULL, 0, &span, NULL) == 0, &start);
    check("select", select(0, NULL, NULL, NULL, &limit) == 0, &start);
    check("pselect", pselect(0, NULL, NULL, NULL, &span, NULL) == 0, &start);
    check("epoll_wait", epoll_wait(epoll, &event, 1, 40) == 0, &start);
    check("recv", recv(pair[0], &event, 1, 0) == -1 && errno == EAGAIN, &start);
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + span.tv_nsec) / 1000000000;
    deadline.tv_nsec = (deadline.tv_nsec + span.tv_nsec) % 1000000000;
    check("sem_timedwait", sem_timedwait(&never, &deadline) == -1 && errno == ETIMEDOUT, &start);
    stop = 1;
    pthread_join(thread, NULL);
    if (!failures)
        pass();
    return failures != 0;
}
