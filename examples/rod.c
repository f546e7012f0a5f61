/* Heat in a rod whose right end smoulders, solved by explicit steps on any number of MPI ranks.
 *
 * The cells are shared out as if a hot one cost no more than a cold one. It costs far more, so the
 * last rank has most of the work and the others wait for it. docs/guide/tutorial.md finds and
 * fixes this. */
#include <SpeedShop/api.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct problem {
    int cells, steps;
};

static const double DIFFUSION = 0.25, IGNITION = 400, COLD = 300, HOT = 900;

/* What a hot cell is taken to cost, in cold ones. */
static const double HOT_COST = 1;

static void *allocate(int count, size_t size) {
    void *items = calloc((size_t)count, size);
    if (!items) {
        fputs("rod: out of memory\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, 1);
        exit(1);
    }
    return items;
}

static double cost(double temperature) {
    return temperature > IGNITION ? HOT_COST : 1;
}

/* Gives each rank a stretch of the rod, all of the same cost. */
static void share_out(const double *rod, int cells, int ranks, int *counts, int *starts) {
    double whole = 0, given = 0;
    for (int i = 0; i < cells; i++)
        whole += cost(rod[i]);
    for (int i = 0; i < cells; i++) {
        counts[(int)(given / whole * ranks)]++;
        given += cost(rod[i]);
    }
    for (int rank = 1; rank < ranks; rank++)
        starts[rank] = starts[rank - 1] + counts[rank - 1];
}

/* The reaction is stiff, so it takes several small steps for each one of diffusion. */
__attribute__((noinline)) static double react(double temperature) {
    for (int substep = 0; substep < 8; substep++)
        temperature += 0.01 * exp(-2000 / temperature);
    return temperature;
}

/* Cells 0 and count + 1 are the halo. Gives the largest change. */
__attribute__((noinline)) static double advance(const double *now, double *next, int count) {
    double largest = 0;
    for (int i = 1; i <= count; i++) {
        next[i] = now[i] + DIFFUSION * (now[i - 1] - 2 * now[i] + now[i + 1]);
        if (next[i] > IGNITION)
            next[i] = react(next[i]);
        if (fabs(next[i] - now[i]) > largest)
            largest = fabs(next[i] - now[i]);
    }
    return largest;
}

static void exchange_halos(double *cells, int count, int rank, int ranks) {
    int left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int right = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
    MPI_Request requests[2];
    cells[0] = cells[1]; /* the rod's ends are insulated */
    cells[count + 1] = cells[count];
    MPI_Irecv(&cells[0], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(&cells[count + 1], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Send(&cells[1], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD);
    MPI_Send(&cells[count], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD);
    MPI_Waitall(2, requests, (MPI_Status[2]){0});
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    ssrt_caliper_point(0, "setup");
    struct problem problem = {0};
    if (rank == 0)
        problem = (struct problem){.cells = 200000, .steps = 300};
    MPI_Bcast(&problem, 2, MPI_INT, 0, MPI_COMM_WORLD);
    double *rod = allocate(problem.cells, sizeof *rod);
    int *counts = allocate(ranks, sizeof *counts), *starts = allocate(ranks, sizeof *starts), count;
    if (rank == 0) {
        for (int i = 0; i < problem.cells; i++)
            rod[i] = i < problem.cells / 4 * 3 ? COLD : HOT;
        share_out(rod, problem.cells, ranks, counts, starts);
    }
    MPI_Scatter(counts, 1, MPI_INT, &count, 1, MPI_INT, 0, MPI_COMM_WORLD);
    double *now = allocate(count + 2, sizeof *now), *next = allocate(count + 2, sizeof *next);
    MPI_Scatterv(rod, counts, starts, MPI_DOUBLE, now + 1, count, MPI_DOUBLE, 0, MPI_COMM_WORLD);

    ssrt_caliper_point(0, "solve");
    double change = 0;
    for (int step = 0; step < problem.steps; step++) {
        exchange_halos(now, count, rank, ranks);
        change = advance(now, next, count);
        memcpy(now + 1, next + 1, (size_t)count * sizeof *now);
        MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }

    ssrt_caliper_point(0, "output");
    MPI_Gatherv(now + 1, count, MPI_DOUBLE, rod, counts, starts, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("after %d steps: %.1f K at the left end, %.1f K at the right, last change %.3f K\n",
               problem.steps, rod[0], rod[problem.cells - 1], change);

    ssrt_caliper_point(0, "finish");
    free(rod);
    free(counts);
    free(starts);
    free(now);
    free(next);
    MPI_Finalize();
    return 0;
}
