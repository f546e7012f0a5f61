// flags: -fopenmp
// Runs OpenMP teams of changing sizes, with tasks, and exits while the pool is still alive.
// Every sum must be right.
#include "tests/hazards/hazard.h"

enum { COUNT = 200000 };

int main(void) {
    int round = 0;
    for (double end = now() + 0.5; now() < end; round++) {
        long sum = 0, tasks = 0;
#pragma omp parallel num_threads(1 + round % 4)
        {
#pragma omp for reduction(+ : sum) schedule(dynamic, 1000)
            for (int i = 1; i <= COUNT; i++)
                sum += *(volatile int *)&i;
#pragma omp single
            for (int i = 0; i < 8; i++) {
#pragma omp task
                __atomic_fetch_add(&tasks, 1, __ATOMIC_RELAXED);
            }
        }
        require(sum == (long)COUNT * (COUNT + 1) / 2 && tasks == 8, "a team gave a wrong sum");
    }
    pass();
    return 0;
}
