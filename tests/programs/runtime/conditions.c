/* Runs under the conditions that its argument names, and prints what it measured of them. */
#include "tests/programs/prof/burn.h"

#include <SpeedShop/api.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { THREADS = 3, MEMORY = 64 << 20 };

static double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static double own_core_wait(void) {
    char text[80] = "";
    int file = open("/proc/thread-self/schedstat", O_RDONLY);
    if (read(file, text, sizeof text - 1) <= 0)
        abort();
    close(file);
    return strtod(strchr(text, ' '), NULL) / 1e9;
}

static void *compete(void *wait) {
    for (double end = cpu_seconds() + 0.3; cpu_seconds() < end;)
        for (volatile int spin = 0; spin < 500000; spin = spin + 1)
            ;
    *(double *)wait = own_core_wait();
    return NULL;
}

/* Sleeps, and then runs three threads on one CPU. */
static void crowd(void) {
    ssrt_caliper_point(0, "asleep");
    usleep(300000);
    ssrt_caliper_point(0, "crowded");
    cpu_set_t one;
    CPU_ZERO(&one);
    int cpu = sched_getcpu();
    CPU_SET((size_t)cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
    pthread_t threads[THREADS];
    double waits[THREADS], sum = -own_core_wait();
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, compete, &waits[i]);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        sum += waits[i];
    }
    printf("%d %f\n", cpu, sum + own_core_wait());
}

/* Grows and computes without any event, and then waits to be killed. */
static void grow(void) {
    static char *volatile memory;
    BURN(0.1);
    ssrt_caliper_point(0, "growing");
    double before = cpu_seconds();
    memory = memset(malloc(MEMORY), 1, MEMORY);
    BURN(0.2);
    struct rusage used;
    getrusage(RUSAGE_SELF, &used);
    printf("%f %f %ld\n", cpu_seconds(), cpu_seconds() - before, used.ru_maxrss * 1024);
    fflush(stdout);
    pause();
}

KEPT static double churn(void) {
    double start = cpu_seconds();
    for (int i = 0; i < 3000000; i++) {
        void *volatile block = malloc(32);
        free(block);
    }
    return cpu_seconds() - start;
}

KEPT static void calculate(void) {
    BURN(0.15);
}

int main(int argc, char **argv) {
    const char *kind = argc > 1 ? argv[1] : "";
    if (strcmp(kind, "crowd") == 0) {
        crowd();
    } else if (strcmp(kind, "grow") == 0) {
        grow();
    } else {
        ssrt_caliper_point(0, "churn");
        printf("%f\n", churn());
        ssrt_caliper_point(0, "calculate");
        calculate();
    }
    return 0;
}
