/* A library that a script calls through ctypes, and that works in an OpenMP region. */
#include "tests/programs/prof/burn.h"

void spread(void) {
#pragma omp parallel num_threads(2)
    BURN(0.3);
}
