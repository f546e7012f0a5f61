/* What the programs here share: they spend their time in burn(), under callers that they know. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* A function with a frame of its own, which makes no tail call if it ends with STAY(). */
#ifdef __clang__
#define FRAME __attribute__((noinline))
#else
#define FRAME __attribute__((noipa))
#endif
#define STAY() __asm__ volatile("" ::: "memory")

static inline void require(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

static inline long cpu_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

FRAME static void burn(long us) {
    for (long end = cpu_us() + us; cpu_us() < end;)
        for (volatile int i = 0; i < 20000; i++)
            continue;
    STAY();
}
