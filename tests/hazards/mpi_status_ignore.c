// Receives from MPI_ANY_SOURCE with statuses ignored, and with a status and an oversized buffer.
// Every message must arrive, and a status that was asked for must describe the actual message.
#include "tests/hazards/mpi_hazard.h"

#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &size);
    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    for (int round = 0; round < 20; round++) {
        int in[8] = {-1}, count, done = 0;
        MPI_Request requests[2];
        MPI_Status status;
        MPI_Isend(&rank, 1, MPI_INT, next, 1, world, &requests[0]);
        MPI_Recv(in, 8, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, MPI_STATUS_IGNORE);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
        MPI_Irecv(in + 1, 1, MPI_INT, MPI_ANY_SOURCE, 2, world, &requests[0]);
        MPI_Isend(&rank, 1, MPI_INT, next, 2, world, &requests[1]);
        burn(0.015);
        MPI_Status *volatile ignored = MPI_STATUSES_IGNORE; // Not always a null pointer.
        if (round % 2)
            MPI_Waitall(2, requests, ignored);
        else
            while (!done)
                MPI_Testall(2, requests, &done, ignored);
        MPI_Sendrecv(&rank, 1, MPI_INT, next, 3, in + 2, 1, MPI_INT, MPI_ANY_SOURCE, 3, world,
                     MPI_STATUS_IGNORE);
        MPI_Sendrecv(&rank, 1, MPI_INT, next, 4, in + 3, 5, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG,
                     world, &status);
        MPI_Get_count(&status, MPI_INT, &count);
        require(status.MPI_SOURCE == previous && status.MPI_TAG == 4 && count == 1, "wrong status");
        for (int i = 0; i < 4; i++)
            require(in[i] == previous, "a message had the wrong contents");
    }
    MPI_Finalize();
    if (rank == 0)
        puts("ok");
    return 0;
}
