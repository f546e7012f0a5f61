// Exchanges halos on an open-ended line of ranks, where the end neighbours are MPI_PROC_NULL.
// Those transfers must finish at once, leave buffers alone, and report an empty message.
#include "tests/hazards/mpi_hazard.h"

#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, size, left, right, periodic = 0;
    MPI_Comm line;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &periodic, 0, &line);
    MPI_Comm_rank(line, &rank);
    MPI_Cart_shift(line, 0, 1, &left, &right);
    for (int round = 0; round < 20; round++) {
        int from_left = -7, from_right = -7, untouched = -7, count, found;
        MPI_Request requests[4];
        MPI_Status status, statuses[4];
        burn(0.015);
        MPI_Sendrecv(&rank, 1, MPI_INT, right, 0, &from_left, 1, MPI_INT, left, 0, line, &status);
        require(from_left == (rank ? rank - 1 : -7), "wrong halo from the left");
        require(status.MPI_SOURCE == left, "wrong source for the left halo");
        MPI_Irecv(&from_right, 1, MPI_INT, right, 1, line, &requests[0]);
        MPI_Isend(&rank, 1, MPI_INT, left, 1, line, &requests[1]);
        // These may be given one and the same request handle.
        MPI_Isend(&rank, 1, MPI_INT, MPI_PROC_NULL, 2, line, &requests[2]);
        MPI_Isend(&rank, 1, MPI_INT, MPI_PROC_NULL, 3, line, &requests[3]);
        MPI_Waitall(4, requests, statuses);
        require(from_right == (rank < size - 1 ? rank + 1 : -7), "wrong halo from the right");
        MPI_Send(&rank, 1, MPI_INT, MPI_PROC_NULL, 4, line);
        MPI_Recv(&untouched, 1, MPI_INT, MPI_PROC_NULL, 4, line, &status);
        MPI_Get_count(&status, MPI_INT, &count);
        require(untouched == -7 && count == 0, "something came from MPI_PROC_NULL");
        require(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG, "bad status");
        MPI_Iprobe(MPI_PROC_NULL, 4, line, &found, &status);
        require(found, "probing MPI_PROC_NULL did not succeed at once");
    }
    MPI_Comm_free(&line);
    MPI_Finalize();
    if (rank == 0)
        puts("ok");
    return 0;
}
