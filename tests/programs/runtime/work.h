/* Work of a known CPU time, for the programs that test the runtime. */
#ifndef TESTS_RUNTIME_WORK_H
#define TESTS_RUNTIME_WORK_H

#include "tests/hazards/hazard.h"

/* Defines a function that uses that much of its thread's CPU time, and gives what it really used.
 */
#define WORKER(name)                                                                               \
    __attribute__((noinline, unused)) static double name(double seconds) {                         \
        static volatile unsigned name##_spins;                                                     \
        double start = seconds_on(CLOCK_THREAD_CPUTIME_ID), used;                                  \
        while ((used = seconds_on(CLOCK_THREAD_CPUTIME_ID) - start) < seconds)                     \
            for (int i = 0; i < 100000; i++)                                                       \
                name##_spins++;                                                                    \
        return used;                                                                               \
    }

#endif
