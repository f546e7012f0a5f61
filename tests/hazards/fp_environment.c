// flags: -lm -frounding-math
// Computes exactly with every floating-point trap enabled, then inexactly in each rounding mode.
// No trap may fire, no flag may appear, and the mode and the results must stay the same.
#include "tests/hazards/hazard.h"

#include <fenv.h>

static long milliseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static double harmonic(void) {
    volatile double sum = 0;
    for (int i = 1; i < 20000; i++)
        sum += 1.0 / i;
    return sum;
}

static void compute_exactly(void) {
    volatile double count = 0;
    for (long end = milliseconds() + 100; milliseconds() < end;)
        count += 1;
    require(!fetestexcept(FE_ALL_EXCEPT), "a flag was raised");
}

int main(void) {
    require(!fetestexcept(FE_ALL_EXCEPT), "a flag was raised before main");
    feenableexcept(FE_ALL_EXCEPT);
    compute_exactly();
    require(status_of(compute_exactly) == 0, "a trap fired in a child");
    fedisableexcept(FE_ALL_EXCEPT);
    const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
    for (int i = 0; i < 4; i++) {
        fesetround(modes[i]);
        double first = harmonic();
        for (long end = milliseconds() + 50; milliseconds() < end;)
            require(harmonic() == first && fegetround() == modes[i], "a result changed");
    }
    pass();
    return 0;
}
