/* Two ranks. In each of three steps rank 1 is late to a barrier, then sends rank 0 1000 bytes. */
#include "burn.h"

#include <SpeedShop/api.h>
#include <mpi.h>
#include <unistd.h>

static char buffer[1000];

INLINED void meet(void) {
    MPI_Barrier(MPI_COMM_WORLD); // the barrier
}

int main(int count, char **words) {
    int rank;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 3; step++) {
        ssrt_caliper_point(0, "solve");
        if (rank == 1)
            usleep(150000);
        meet(); // calls meet
        ssrt_caliper_point(0, "exchange");
        if (rank == 1)
            MPI_Send(buffer, sizeof buffer, MPI_CHAR, 0, 0, MPI_COMM_WORLD); // the send
        else
            MPI_Recv(buffer, sizeof buffer, MPI_CHAR, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    ssrt_caliper_point(0, "finish");
    return MPI_Finalize();
}
