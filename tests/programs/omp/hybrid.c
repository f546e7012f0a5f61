/* Each rank wastes three eighths of its two threads' time: one eighth in serial code, and two in a
 * lopsided region. With an argument, thread 0 calls MPI inside a region, and rank 1 comes late.
 * With two, only rank 1 opens regions, and rank 0 waits for it. */
#include <mpi.h>
#include <omp.h>
#include <unistd.h>

static void nap(int units) {
    usleep(50000 * (useconds_t)units);
}

static void funneled(int rank) {
#pragma omp parallel num_threads(2) /* @funneled */
#pragma omp master
    {
        nap(rank ? 4 : 0);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void wasteful(void) {
    nap(1);
#pragma omp parallel num_threads(2) /* @lopsided */
    nap(omp_get_thread_num() == 1 ? 2 : 0);
#pragma omp parallel num_threads(2)
    nap(1);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void one_sided(int rank) {
    if (rank) {
#pragma omp parallel num_threads(2)
        nap(2);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 5; step++)
        argc > 2 ? one_sided(rank) : argc > 1 ? funneled(rank) : wasteful();
    return MPI_Finalize();
}
