/* Times empty regions, or with an argument barriers, on two threads. Two regions take turns, as
 * they do in a program's time step. The figure is the fastest of many batches. */
#include <omp.h>
#include <stdio.h>

enum { BATCHES = 100, PAIRS = 1000 };

static void regions(void) {
    for (int i = 0; i < PAIRS; i++) {
#pragma omp parallel num_threads(2)
        __asm__ volatile("");
#pragma omp parallel num_threads(2)
        __asm__ volatile("nop");
    }
}

static void barriers(void) {
#pragma omp parallel num_threads(2)
    for (int i = 0; i < 2 * PAIRS; i++) {
#pragma omp barrier
    }
}

int main(int argc, char **argv) {
    (void)argv;
    double least = 1e9;
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = omp_get_wtime();
        argc > 1 ? barriers() : regions();
        double seconds = omp_get_wtime() - start;
        least = seconds < least ? seconds : least;
    }
    printf("figure %.1f\n", 1e9 * least / (2 * PAIRS));
    return 0;
}
