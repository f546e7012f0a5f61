/* Rank 1 is late to a barrier because it sleeps for 0.6 s, in short naps. */
#include <mpi.h>
#include <unistd.h>

int main(void) {
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; rank == 1 && i < 300; i++)
        usleep(2000);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
