/* Shared by the hazard programs: ordinary programs of the kinds that profilers break. Each prints
 * "ok" when it behaved. A first line "// flags:" names its extra compiler flags, and a line
 * "// plugin: yes" has it built a second time, with -DPLUGIN, as NAME.so. */
#ifndef TESTS_HAZARD_H
#define TESTS_HAZARD_H

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static inline void require(int holds, const char *why) {
    if (!holds) {
        puts(why);
        exit(1);
    }
}

static inline double seconds_on(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static inline double now(void) {
    return seconds_on(CLOCK_MONOTONIC);
}

static inline void burn(double seconds) {
    for (double end = now() + seconds; now() < end;)
        for (volatile int i = 0; i < 2000; i++) {
        }
}

/* Runs the function in a child, and gives the wait status. */
static inline int status_of(void (*function)(void)) {
    int status = 0;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        function();
        exit(0);
    }
    require(child > 0 && waitpid(child, &status, 0) == child, "fork or waitpid failed");
    return status;
}

#endif
