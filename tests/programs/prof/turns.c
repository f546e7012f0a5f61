/* The ranks take turns at being late to one barrier: rank 0 by 40 ms, and each other one by 10 ms.
 * There are also calls, intervals and a thread that take next to no time. */
#include <SpeedShop/api.h>
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static void *allocate(void *unused) {
    (void)unused;
    return malloc(1);
}

int main(int argc, char **argv) {
    int rank, size;
    pthread_t thread;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    pthread_create(&thread, NULL, allocate, NULL);
    pthread_join(thread, NULL);
    for (int i = 0; i < 5; i++)
        ssrt_caliper_point(0, NULL);
    for (int turn = 0; turn < 6 * size; turn++) {
        if (turn % size == rank)
            usleep(rank ? 10000 : 40000);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    char byte = 0;
    MPI_Bcast(&byte, 1, MPI_CHAR, 0, MPI_COMM_WORLD);
    return MPI_Finalize();
}
