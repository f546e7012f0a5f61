/* Ranks 0 and 1 work in turn, while the others wait in a barrier. Halfway, all suspend recording
 * and sleep. Rank 0 prints how long it was suspended, in seconds. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

enum { TURNS = 40, SLEEP_US = 300000 };

static void take_turns(int rank) {
    for (int i = 0; i < TURNS; i++) {
        if (i % 2 == rank)
            usleep(1000);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    take_turns(rank);
    MPI_Pcontrol(0);
    double start = MPI_Wtime();
    usleep(SLEEP_US);
    double suspended = MPI_Wtime() - start;
    MPI_Pcontrol(1);
    take_turns(rank);
    if (rank == 0)
        printf("%f\n", suspended);
    MPI_Finalize();
    return 0;
}
