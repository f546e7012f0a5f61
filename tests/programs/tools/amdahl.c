/* usage: amdahl SHARED EVERYWHERE ALONE [THREADS]
 * Uses that many ms of CPU time: divided among the workers, on each of them, and on the first
 * alone. The workers are MPI's ranks with -DRANKS, OpenMP's threads with -fopenmp, and otherwise
 * threads that are started anew in each round. */
#include <SpeedShop/api.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#ifdef RANKS
#include <mpi.h>
#endif

enum { ROUNDS = 2, THREADS_MAX = 8 };

static double ms[3];
static int rank, workers = 1;

static double used_ms(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return 1e3 * (double)time.tv_sec + (double)time.tv_nsec / 1e6;
}

#define BURNS(name, amount)                                                                        \
    __attribute__((noinline)) static void name(void) {                                             \
        for (double end = used_ms() + (amount) / ROUNDS; used_ms() < end;)                         \
            for (volatile int spin = 0; spin < 100000; spin = spin + 1)                            \
                continue;                                                                          \
    }

BURNS(shared, ms[0] / workers)
BURNS(everywhere, ms[1])
BURNS(alone, ms[2])

static void *work(void *unused) {
    shared();
    everywhere();
    return unused;
}

static void work_together(void) {
#if defined(RANKS)
    MPI_Barrier(MPI_COMM_WORLD); /* waits for the first */
    work(NULL);
#elif defined(_OPENMP)
#pragma omp parallel num_threads(workers)
    work(NULL);
#else
    pthread_t threads[THREADS_MAX];
    for (int i = 0; i < workers; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < workers; i++)
        pthread_join(threads[i], NULL);
#endif
}

int main(int argc, char **argv) {
    for (int i = 0; i < 3; i++)
        ms[i] = strtod(argv[1 + i], NULL);
    workers = argc > 4 ? (int)strtol(argv[4], NULL, 10) : 1;
#ifdef RANKS
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &workers);
#endif
    for (int round = 0; round < ROUNDS; round++) {
        ssrt_caliper_point(0, round ? "second" : "first");
        if (!rank)
            alone();
        work_together();
    }
#ifdef RANKS
    MPI_Finalize();
#endif
    return 0;
}
