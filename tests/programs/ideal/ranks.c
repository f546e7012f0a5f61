/* Rank 0 works ten times as much as rank 1, which spins inside MPI meanwhile. */
#include "known.h"

#include <mpi.h>
#include <stdlib.h>

FUNCTION void solve(int rank) {
    for (int i = 0; i < 5; i++) {
        int sum = 0;
        spin(rank ? 10000 : 100000);
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* reduce */
    }
}

int main(int argc, char **argv) {
    int rank;
    void *volatile block = malloc(100);
    free(block);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Pcontrol(2);
    solve(rank);
    MPI_Pcontrol(2);
    solve(rank);
    MPI_Pcontrol(2);
    return MPI_Finalize();
}
