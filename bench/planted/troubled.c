/* Programs that each have one trouble, which the word "fixed" removes. */
#include "bench/planted/planted.h"

#include <sched.h>

KEPT void refine(double units) {
    WORK(units);
}

static void extra_function(void) {
    for (int step = 0; step < 100; step++) {
        relax(4);
        refine(fixed ? 12.0 / ranks : rank == ranks - 1 ? 12 : 0);
        sum_up();
    }
}

static void larger_block(void) {
    double halo[512] = {0};
    for (int step = 0; step < 200; step++) {
        relax(fixed ? 2 + 6.0 / ranks : rank == 0 ? 8 : 2);
        shift(halo, 512);
    }
}

static void late_finisher(void) {
    relax(fixed ? 300 + 1200.0 / ranks : rank == ranks - 1 ? 1500 : 300);
}

KEPT void build_mesh(double units) {
    WORK(units);
}

static void root_sets_up(void) {
    double mesh[1024] = {0};
    build_mesh(fixed ? 1000.0 / ranks : rank == 0 ? 1000 : 0);
    MPI_Bcast(mesh, 1024, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    for (int step = 0; step < 50; step++) {
        relax(10);
        sum_up();
    }
}

static void token_ring(void) {
    int token = 0;
    for (int step = 0; step < 100; step++) {
        if (fixed)
            relax(7);
        if (rank > 0)
            MPI_Recv(&token, 1, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (!fixed)
            relax(7);
        MPI_Send(&token, 1, MPI_INT, (rank + 1) % ranks, 0, MPI_COMM_WORLD);
        if (rank == 0)
            MPI_Recv(&token, 1, MPI_INT, ranks - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void moving_load(void) {
    for (int step = 0; step < 120; step++) {
        relax(1 + (fixed ? 11.0 / ranks : step % ranks == rank ? 11 : 0));
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void value_by_value(void) {
    enum { VALUES = 10000 };
    static double halo[VALUES];
    for (int step = 0; step < 150; step++) {
        relax(4);
        for (int i = 0; i < VALUES; i += fixed ? VALUES : 1)
            shift(&halo[i], fixed ? VALUES : 1);
    }
}

static void bin_by_bin(void) {
    enum { BINS = 8000 };
    static double bins[BINS];
    for (int step = 0; step < 150; step++) {
        relax(4);
        for (int i = 0; i < BINS; i += fixed ? BINS : 1)
            MPI_Allreduce(MPI_IN_PLACE, &bins[i], fixed ? BINS : 1, MPI_DOUBLE, MPI_SUM,
                          MPI_COMM_WORLD);
    }
}

static void unbuffered(void) {
    enum { VALUES = 10000 };
    static double values[VALUES];
    int file = open_output(O_TRUNC);
    for (int step = 0; step < 100; step++) {
        relax(6);
        for (int i = 0; i < VALUES; i += fixed ? VALUES : 1)
            check(write(file, &values[i], sizeof *values * (fixed ? VALUES : 1)) > 0);
    }
    close(file);
}

static void reopened_log(void) {
    enum { LINES = 3000, LINE = 32 };
    static char lines[LINES * LINE];
    for (int step = 0; step < 100; step++) {
        relax(6);
        for (int i = 0; rank == 0 && i < LINES; i += fixed ? LINES : 1) {
            int file = open_output(O_APPEND);
            check(write(file, lines, fixed ? sizeof lines : LINE) > 0);
            close(file);
        }
        sum_up();
    }
}

KEPT void gather_neighbours(void) {
    enum { CELLS = 1000, SIZE = 200 };
    static char pool[CELLS][SIZE];
    static char *volatile lists[CELLS];
    for (int cell = 0; cell < CELLS; cell++) {
        lists[cell] = fixed ? pool[cell] : malloc(SIZE - (size_t)cell % 64);
        *lists[cell] = 1;
    }
    for (int cell = 0; !fixed && cell < CELLS; cell++)
        free(lists[cell * 7 % CELLS]);
}

static void temporaries(void) {
    for (int step = 0; step < 20000; step++) {
        relax(0.03);
        gather_neighbours();
    }
}

/* Every rank moves to the CPU that rank 0 runs on. */
static void one_core(void) {
    int cpu = sched_getcpu();
    MPI_Bcast(&cpu, 1, MPI_INT, 0, MPI_COMM_WORLD);
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET((size_t)cpu, &set);
    check(fixed || sched_setaffinity(0, sizeof set, &set) == 0);
    for (int step = 0; step < 4; step++) {
        relax(200);
        sum_up();
    }
}

KEPT void search_history(double units) {
    WORK(units);
}

static void growing_list(void) {
    for (int step = 0; step < 600; step++) {
        relax(2);
        search_history(fixed ? 0 : step / 100.0);
        sum_up();
    }
}

static void leak(void) {
    enum { SIZE = 1 << 20 };
    for (int step = 0; step < 300; step++) {
        char *volatile block = malloc(SIZE);
        memset(block, 1, SIZE);
        relax(10);
        if (fixed)
            free(block);
    } // NOLINT(clang-analyzer-unix.Malloc): the planted leak
}

KEPT void recompute_table(void) {
    WORK(9);
}

static void needless_work(void) {
    for (int step = 0; step < 120; step++) {
        if (!fixed || step == 0)
            recompute_table();
        relax(5);
    }
}

#define PROGRAMS(X)                                                                                \
    X(extra_function, true)                                                                        \
    X(larger_block, true)                                                                          \
    X(late_finisher, true)                                                                         \
    X(root_sets_up, true)                                                                          \
    X(token_ring, true)                                                                            \
    X(moving_load, true)                                                                           \
    X(value_by_value, true)                                                                        \
    X(bin_by_bin, true)                                                                            \
    X(unbuffered, false)                                                                           \
    X(reopened_log, true)                                                                          \
    X(temporaries, false)                                                                          \
    X(one_core, true)                                                                              \
    X(growing_list, true)                                                                          \
    X(leak, false)                                                                                 \
    X(needless_work, false)

int main(int count, char **words) {
#define PROGRAM(name, parallel) {#name, name, parallel},
    static const struct program programs[] = {PROGRAMS(PROGRAM){0}};
    return run_named(programs, count, words);
}
