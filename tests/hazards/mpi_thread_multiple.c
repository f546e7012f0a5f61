// flags: -pthread
// Three threads per rank communicate at once under MPI_THREAD_MULTIPLE, and one blocks in a
// receive that only its own main thread will satisfy. The level must be granted; nothing may stall.
#include "tests/hazards/mpi_hazard.h"

#include <mpi.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

enum { THREADS = 3, BATCH = 40 };
static int rank, size;

static void *exchange(void *id) {
    int tag = (int)(intptr_t)id, out[BATCH], in[BATCH];
    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    for (int round = 0; round < 15; round++) {
        MPI_Request requests[2 * BATCH];
        MPI_Status statuses[2 * BATCH];
        for (int i = 0; i < BATCH; i++) {
            out[i] = tag * 1000 + round + i;
            MPI_Irecv(&in[i], 1, MPI_INT, previous, tag, MPI_COMM_WORLD, &requests[i]);
            MPI_Isend(&out[i], 1, MPI_INT, next, tag, MPI_COMM_WORLD, &requests[BATCH + i]);
        }
        burn(0.015);
        MPI_Waitall(2 * BATCH, requests, statuses);
        for (int i = 0; i < BATCH; i++)
            require(in[i] == out[i], "a thread got a wrong message");
    }
    return NULL;
}

static void *await_release(void *unused) {
    MPI_Recv(NULL, 0, MPI_INT, rank, 99, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return unused;
}

int main(int argc, char **argv) {
    int provided;
    pthread_t threads[THREADS], waiter;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    require(provided == MPI_THREAD_MULTIPLE, "MPI_THREAD_MULTIPLE was not granted");
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (intptr_t i = 0; i < THREADS; i++)
        require(!pthread_create(&threads[i], NULL, exchange, (void *)i), "pthread_create failed");
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    require(!pthread_create(&waiter, NULL, await_release, NULL), "pthread_create failed");
    burn(0.05);
    MPI_Send(NULL, 0, MPI_INT, rank, 99, MPI_COMM_WORLD);
    pthread_join(waiter, NULL);
    MPI_Finalize();
    if (rank == 0)
        puts("ok");
    return 0;
}
