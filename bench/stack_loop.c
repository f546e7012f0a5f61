/* Takes a sampler's signals 30 frames deep, and prints what they cost.
 *
 *     stack_loop sample   the median nanoseconds of one: its delivery, the handler and the return
 *     stack_loop share    the thousandths of the run that interruptions took, the kernel's included
 */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { DEPTH = 30, SAMPLES = 101, PATIENCE_US = 12000 };
enum { RUN_NS = 1000000000, SHORTEST_GAP_NS = 500, LONGEST_GAP_NS = 100000 };

static long now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static int compare(const void *left, const void *right) {
    long a = *(const long *)left, b = *(const long *)right;
    return (a > b) - (a < b);
}

/* Holds the signal back, past libc, so that it comes at a known moment. */
static double one_sample(void) {
    long costs[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        uint64_t all = UINT64_MAX, none = 0, pending = 0;
        syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, NULL, sizeof all);
        for (clock_t end = clock() + PATIENCE_US; !pending && clock() < end;)
            syscall(SYS_rt_sigpending, &pending, sizeof pending);
        long start = now_ns();
        syscall(SYS_rt_sigprocmask, SIG_SETMASK, &none, NULL, sizeof none);
        costs[i] = now_ns() - start;
    }
    qsort(costs, SAMPLES, sizeof *costs, compare);
    long median = costs[SAMPLES / 2];
    return (double)median;
}

/* Long gaps in the clock are other processes' turns, and count as no time at all. */
static double share(void) {
    long lost = 0;
    for (long last = now_ns(), run = 0; run < RUN_NS;) {
        long now = now_ns(), gap = now - last;
        last = now;
        run += gap < LONGEST_GAP_NS ? gap : 0;
        lost += gap < LONGEST_GAP_NS && gap > SHORTEST_GAP_NS ? gap : 0;
    }
    return 1000 * (double)lost / RUN_NS;
}

// NOLINTNEXTLINE(misc-no-recursion): it makes the frames
__attribute__((noinline)) static double descend(int depth, double (*measure)(void)) {
    volatile double figure = depth > 1 ? descend(depth - 1, measure) : measure();
    return figure;
}

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "share";
    double figure = descend(DEPTH, strcmp(mode, "sample") == 0 ? one_sample : share);
    printf("figure %f\n", figure);
    return 0;
}
