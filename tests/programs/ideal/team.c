/* Each of three threads works in proportion to its number, and then waits for the others. */
#include "known.h"

#include <omp.h>

FUNCTION void solve(void) {
#pragma omp parallel num_threads(3)
    spin(10000L * (omp_get_thread_num() + 1));
}

int main(void) {
    for (int i = 0; i < 4; i++)
        solve();
    return 0;
}
