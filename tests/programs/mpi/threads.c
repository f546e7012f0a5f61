/* Threads exchange messages at once, so that handles pass between them all the time; each also
 * completes a receive that the main thread started. */
#include "expect.h"

#include <pthread.h>

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)

enum { THREADS = 4, ROUNDS = 3000 };
static struct worker {
    pthread_t thread;
    int tag, in[THREADS];
    MPI_Request inherited;
} workers[THREADS];

static void *work(void *argument) {
    struct worker *worker = argument;
    int count = worker->tag + 1, out[THREADS] = {0};
    MOVE(4 * count, 0, Send, out, count, MPI_INT, rank, worker->tag, MPI_COMM_WORLD);
    CALL(Wait, &worker->inherited, MPI_STATUS_IGNORE);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request request;
        MPI_Status status;
        MOVE(0, 4 * count, Irecv, worker->in, THREADS, MPI_INT, rank, worker->tag, MPI_COMM_WORLD,
             &request);
        MOVE(4 * count, 0, Send, out, count, MPI_INT, rank, worker->tag, MPI_COMM_WORLD);
        if (round % 2)
            CALL(Wait, &request, &status);
        else
            CALL(Waitall, 1, &request, &status);
    }
    return NULL;
}

int main(void) {
    REQUIRE(start(MPI_THREAD_MULTIPLE) == MPI_THREAD_MULTIPLE);
    phase("threads");
    for (int i = 0; i < THREADS; i++) {
        workers[i].tag = i;
        MOVE(0, 4 * (i + 1), Irecv, workers[i].in, THREADS, MPI_INT, rank, i, MPI_COMM_WORLD,
             &workers[i].inherited);
        REQUIRE(!pthread_create(&workers[i].thread, NULL, work, &workers[i]));
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    return finish();
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
