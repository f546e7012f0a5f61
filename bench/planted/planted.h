/* What the programs with a planted trouble and the healthy ones share. Each runs as
 * `PROGRAM NAME [fixed]`, and prints the seconds that it took. */
#ifndef BENCH_PLANTED_PLANTED_H
#define BENCH_PLANTED_PLANTED_H

#include <fcntl.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline)) static

static int rank, ranks = 1;
static bool fixed;
static volatile double result;

/* One unit of arithmetic takes about a millisecond. It is part of the calling function, and
 * differs in each, so that the compiler does not merge them. */
#define WORK(units)                                                                                \
    do {                                                                                           \
        double x = result;                                                                         \
        for (long left = (long)((units)*400000); left > 0; left--)                                 \
            x = x * 0.999 + __LINE__;                                                              \
        result = x;                                                                                \
    } while (0)

KEPT void relax(double units) {
    WORK(units);
}

static inline void check(bool ok) {
    if (!ok)
        abort();
}

static inline void sum_up(void) {
    double value = result;
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

/* Sends to the next rank, and receives from the one before. */
static inline void shift(double *values, int count) {
    MPI_Sendrecv_replace(values, count, MPI_DOUBLE, (rank + 1) % ranks, 0,
                         (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static inline int open_output(int flags) {
    char name[32];
    snprintf(name, sizeof name, "output.%d", rank);
    int file = open(name, O_WRONLY | O_CREAT | flags, 0644);
    check(file >= 0);
    return file;
}

struct program {
    const char *name;
    void (*run)(void);
    bool parallel;
};

static inline double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static inline int run_named(const struct program *program, int count, char **words) {
    while (program->name && (count < 2 || strcmp(program->name, words[1]) != 0))
        program++;
    if (!program->name)
        return 2;
    double start = now();
    if (program->parallel) {
        MPI_Init(NULL, NULL);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    }
    fixed = count > 2;
    program->run();
    if (program->parallel)
        MPI_Finalize();
    if (rank == ranks - 1)
        printf("figure %f\n", now() - start);
    return 0;
}

#endif
