/* Programs of many shapes that have no trouble worth a finding. */
#include "bench/planted/planted.h"

#include <math.h>
#include <pthread.h>

enum { LARGE = 1 << 20 };
static double field[LARGE], other[LARGE];

static void one_loop(void) {
    relax(1200);
}

KEPT void assemble(void) {
    WORK(300);
}

KEPT void analyse(void) {
    WORK(300);
}

static void three_phases(void) {
    assemble();
    relax(700);
    analyse();
}

static void *thread_work(void *unused) {
    relax(1000);
    return unused;
}

static void two_threads(void) {
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        check(pthread_create(&threads[i], NULL, thread_work, NULL) == 0);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

static void math_library(void) {
    double sum = 0;
    for (int i = 1; i < 40000000; i++)
        sum += sin(i * 1e-6) * log(i);
    result = sum;
}

static void large_arrays(void) {
    enum { COUNT = 32 << 20 };
    double *volatile values = malloc(COUNT * sizeof *values);
    for (int sweep = 0; sweep < 40; sweep++)
        for (double *at = values, *end = at + COUNT; at < end; at++)
            *at = sweep ? *at * 0.5 + 1 : result;
    result = values[(size_t)result % COUNT];
    free(values);
}

static void buffered_log(void) {
    FILE *log = fdopen(open_output(O_TRUNC), "w");
    for (int step = 0; step < 20000; step++) {
        char *volatile scratch = malloc(100);
        relax(0.06);
        fprintf(log, "step %d: %g\n", step, result);
        free(scratch);
    }
    fclose(log);
}

static void independent(void) {
    relax(1200);
    sum_up();
}

static void stencil(void) {
    for (int step = 0; step < 600; step++) {
        shift(field, 2048);
        relax(2);
    }
}

static void dot_products(void) {
    for (int step = 0; step < 6000; step++) {
        relax(0.2);
        sum_up();
    }
}

static void overlapped(void) {
    for (int step = 0; step < 200; step++) {
        MPI_Request requests[2];
        MPI_Irecv(other, 32768, MPI_DOUBLE, (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD,
                  requests);
        MPI_Isend(field, 32768, MPI_DOUBLE, (rank + 1) % ranks, 0, MPI_COMM_WORLD, requests + 1);
        relax(6);
        MPI_Waitall(2, requests, (MPI_Status[2]){0});
    }
}

static void transposes(void) {
    for (int step = 0; step < 100; step++) {
        relax(11);
        MPI_Alltoall(field, LARGE / ranks, MPI_DOUBLE, other, LARGE / ranks, MPI_DOUBLE,
                     MPI_COMM_WORLD);
    }
}

static void checkpoints(void) {
    for (int step = 0; step < 120; step++) {
        relax(10);
        sum_up();
        if (step % 20 == 0) {
            int file = open_output(0);
            check(write(file, field, sizeof field) > 0);
            close(file);
        }
    }
}

/* Its steps are slow in the first part and quick in the second, as in a program with two solvers.
 */
static void two_solvers(void) {
    for (int step = 0; step < 660; step++) {
        relax(step < 60 ? 10 : 1);
        sum_up();
    }
}

#define PROGRAMS(X)                                                                                \
    X(one_loop, false)                                                                             \
    X(three_phases, false)                                                                         \
    X(two_threads, false)                                                                          \
    X(math_library, false)                                                                         \
    X(large_arrays, false)                                                                         \
    X(buffered_log, false)                                                                         \
    X(independent, true)                                                                           \
    X(stencil, true)                                                                               \
    X(dot_products, true)                                                                          \
    X(overlapped, true)                                                                            \
    X(transposes, true)                                                                            \
    X(checkpoints, true)                                                                           \
    X(two_solvers, true)

int main(int count, char **words) {
#define PROGRAM(name, parallel) {#name, name, parallel},
    static const struct program programs[] = {PROGRAMS(PROGRAM){0}};
    return run_named(programs, count, words);
}
