/* Tells how much error a ring's sample adds. A ring samples at regular steps, so only the two ends
 * of a stack's run of samples are uncertain. A run has every sample, or those at equal steps, as
 * when a loop takes two faults in turn. */
#ifndef LIBSSRT_CAPTURE_NUMA_RUNS_H
#define LIBSSRT_CAPTURE_NUMA_RUNS_H

#include <stdbool.h>
#include <stdint.h>

enum { RUNS_KNOWN = 7 };

/* Zeroing it ends all runs. */
struct runs {
    uint32_t samples;
    struct run {
        uint32_t stack, latest, step;
        uint64_t bytes;
    } by_stack[RUNS_KNOWN];
};

/* Notes a sample that was no first touch. */
static inline void runs_skip(struct runs *runs) {
    runs->samples++;
}

/* Notes a first touch that stands for `bytes`, and returns the root of the variance that it adds.
 * A run whose samples become heavier gets a less certain end. */
static inline uint64_t runs_add(struct runs *runs, uint32_t stack, uint64_t bytes) {
    struct run *run = &runs->by_stack[stack % RUNS_KNOWN];
    runs->samples++;
    uint32_t step = run->stack == stack ? runs->samples - run->latest : 0;
    bool continues = step == 1 || (step && step == run->step);
    uint64_t doubt = !continues ? bytes : bytes > run->bytes ? bytes / 2 : 0;
    *run = (struct run){stack, runs->samples, step, bytes};
    return doubt;
}

#endif
