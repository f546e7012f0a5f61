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

/* It is always inlined, so that a sampler without stacks also sees its caller. */
__attribute__((always_inline)) static inline void use_cpu(double seconds) {
    for (double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + seconds;
         seconds_on(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (volatile int i = 0; i < 200000; i++) {
        }
}

__attribute__((noinline, unused)) static void use_30_ms(void) {
    use_cpu(0.03);
}

/* Says "ok" after some work of a known size, which every experiment must still measure whatever
 * the program has done: 30 ms of CPU time, a leak of 12345 bytes, a division by zero, and 3 bytes
 * of output. */
__attribute__((noinline, unused)) static void pass(void) {
    static void *volatile leaked;
    static volatile double zero, quotient;
    /* A sample at the kernel's tick stands for all the unsampled time before it, and on a busy
     * machine the hazard leaves much of that. So let some ticks fall into system calls first. A
     * pause of a virtual machine can count as CPU time too, and then that begins again. */
    double last = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    for (double end = last + 0.025, limit = last + 0.25; last < end && last < limit;) {
        double time = seconds_on(CLOCK_THREAD_CPUTIME_ID);
        end = time - last > 0.003 ? time + 0.025 : end;
        last = time;
    }
    use_30_ms();
    leaked = malloc(12345);
    quotient = 1 / zero;
    require(leaked && quotient > 0 && write(STDOUT_FILENO, "ok\n", 3) == 3,
            "the last steps failed");
}

#endif
