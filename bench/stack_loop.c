/* Watches the clock 30 frames deep, and so sees each sample as a gap. A gap is the whole cost: the
 * interrupt, the signal, the walk and the return.
 *
 *     stack_loop share     prints the thousandths of the time that gaps took
 *     stack_loop budget    the same with 1% added, as a yardstick
 *     stack_loop sample    prints the nanoseconds of gaps for each tick of the kernel, on which
 *                          samplers of CPU time fire
 *
 * Long gaps are other processes' turns, and count as no time at all. */
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { DEPTH = 30, RUN_NS = 1000000000, SHORTEST_GAP_NS = 500, LONGEST_GAP_NS = 100000 };

static long now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static long lost_ns(void) {
    long lost = 0;
    for (long last = now_ns(), run = 0; run < RUN_NS;) {
        long now = now_ns(), gap = now - last;
        last = now;
        run += gap < LONGEST_GAP_NS ? gap : 0;
        lost += gap < LONGEST_GAP_NS && gap > SHORTEST_GAP_NS ? gap : 0;
    }
    return lost;
}

// NOLINTNEXTLINE(misc-no-recursion): it makes the frames
__attribute__((noinline)) static long descend(int depth) {
    volatile long lost = depth > 1 ? descend(depth - 1) : lost_ns();
    return lost;
}

int main(int argc, char **argv) {
    struct timespec tick;
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    double share = (double)descend(DEPTH) / RUN_NS;
    const char *mode = argc > 1 ? argv[1] : "share";
    share += strcmp(mode, "budget") == 0 ? 0.01 : 0;
    printf("figure %f\n", share * (strcmp(mode, "sample") == 0 ? (double)tick.tv_nsec : 1000));
    return 0;
}
