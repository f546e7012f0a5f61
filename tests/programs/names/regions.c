/* OpenMP regions and a task, in both C and C++. Each burns another time, or gcc would fold
 * them into one. */
#include "../prof/burn.h"

#ifdef RANKS
#include <mpi.h>
#endif

#define WHOLE_REGION(seconds) _Pragma("omp parallel num_threads(1)") BURN(seconds)

static volatile int sink;

static void solve(void) {
    int sum = 0;
#pragma omp parallel for num_threads(1) /* the loop */                                             \
    reduction(+ : sum)
    for (int i = 0; i < 2; i++) {
        BURN(0.025);
        sum += i;
    }
    sink = sum;
    WHOLE_REGION(0.051); /* from a macro */
}

KEPT static void nest(void) {
#pragma omp parallel num_threads(1) /* the outer region */
#pragma omp parallel num_threads(1) /* the inner region */
    {
        BURN(0.052);
#pragma omp task /* the task */
        BURN(0.053);
    }
}

int main(void) {
#ifdef RANKS
    MPI_Init(0, 0);
#endif
    solve();
    nest();
#pragma omp parallel num_threads(1) /* in main */
    BURN(0.054);
#ifdef RANKS
    MPI_Finalize();
#endif
    return 0;
}
