// Receives messages of unknown length with Mprobe/Mrecv and Improbe/Imrecv.
// Lengths, data and message handles must be right, and no message but the program's may show up.
#include "tests/hazards/mpi_hazard.h"

#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, size, out[32], in[32], count, found;
    MPI_Message message;
    MPI_Status status;
    MPI_Init(&argc, &argv);
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &size);
    for (int length = 1; length <= 20; length++) {
        MPI_Request send, receive;
        for (int i = 0; i < length; i++)
            out[i] = length * i;
        MPI_Isend(out, length, MPI_INT, (rank + 1) % size, length, world, &send);
        if (length % 2)
            MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, world, &message, &status);
        else
            for (found = 0; !found;)
                MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, world, &found, &message, &status);
        MPI_Get_count(&status, MPI_INT, &count);
        require(count == length && status.MPI_TAG == length, "the probe found a wrong message");
        burn(0.015);
        if (length % 2) {
            MPI_Mrecv(in, count, MPI_INT, &message, MPI_STATUS_IGNORE);
        } else {
            MPI_Imrecv(in, count, MPI_INT, &message, &receive);
            MPI_Wait(&receive, MPI_STATUS_IGNORE);
        }
        require(message == MPI_MESSAGE_NULL, "the message handle was not reset");
        require(in[length - 1] == length * (length - 1), "wrong data");
        MPI_Wait(&send, MPI_STATUS_IGNORE);
    }
    MPI_Mprobe(MPI_PROC_NULL, 0, world, &message, &status);
    require(message == MPI_MESSAGE_NO_PROC, "probing MPI_PROC_NULL gave a real message");
    MPI_Mrecv(in, 1, MPI_INT, &message, &status);
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, world, &found, &status);
    require(!found, "there is a message that the program did not send");
    MPI_Finalize();
    if (rank == 0)
        puts("ok");
    return 0;
}
