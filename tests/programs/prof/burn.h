/* Uses CPU time in the function that names the macro, all on that one source line. */
#ifndef TESTS_PROGRAMS_PROF_BURN_H
#define TESTS_PROGRAMS_PROF_BURN_H

#include <time.h>

#define BURN(seconds)                                                                              \
    for (clock_t end = clock() + (clock_t)((seconds)*CLOCKS_PER_SEC); clock() < end;)              \
        for (volatile int spin = 0; spin < 500000; spin = spin + 1)                                \
    continue

#define KEPT __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))

#endif
