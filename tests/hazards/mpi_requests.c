// Ends requests by Waitany, Testsome, Request_free and Cancel, beside persistent ones, so that
// handles are reused all the time. Indices, statuses, handles and data must all be right.
#include "tests/hazards/mpi_hazard.h"

#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, size, out, in;
    MPI_Request persistent[2];
    MPI_Init(&argc, &argv);
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &size);
    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    MPI_Recv_init(&in, 1, MPI_INT, previous, 50, world, &persistent[0]);
    MPI_Send_init(&out, 1, MPI_INT, next, 50, world, &persistent[1]);
    for (int round = 0; round < 20; round++) {
        int values[4], indices[5], index, count, cancelled;
        MPI_Request request, receives[5] = {[4] = MPI_REQUEST_NULL};
        MPI_Status status, statuses[5];
        for (int tag = 0; tag < 4; tag++) {
            MPI_Irecv(&values[tag], 1, MPI_INT, previous, tag, world, &receives[tag]);
            MPI_Isend(&rank, 1, MPI_INT, next, tag, world, &request);
            MPI_Request_free(&request);
        }
        burn(0.015);
        MPI_Waitany(5, receives, &index, &status);
        require(status.MPI_TAG == index && receives[index] == MPI_REQUEST_NULL, "Waitany is wrong");
        do {
            MPI_Testsome(5, receives, &count, indices, statuses);
            for (int i = 0; count != MPI_UNDEFINED && i < count; i++)
                require(statuses[i].MPI_TAG == indices[i], "Testsome is wrong");
        } while (count != MPI_UNDEFINED);
        for (int tag = 0; tag < 4; tag++)
            require(values[tag] == previous, "a message had the wrong contents");
        MPI_Irecv(values, 1, MPI_INT, MPI_ANY_SOURCE, 99, world, &request);
        MPI_Cancel(&request);
        MPI_Wait(&request, &status);
        MPI_Test_cancelled(&status, &cancelled);
        require(cancelled, "a receive was not cancelled");
        out = round;
        MPI_Startall(2, persistent);
        MPI_Waitall(2, persistent, statuses);
        require(in == round && persistent[0] != MPI_REQUEST_NULL, "a persistent request is wrong");
        MPI_Waitany(2, persistent, &index, &status);
        require(index == MPI_UNDEFINED, "an inactive request completed");
    }
    MPI_Request_free(&persistent[0]);
    MPI_Request_free(&persistent[1]);
    MPI_Finalize();
    if (rank == 0)
        puts("ok");
    return 0;
}
