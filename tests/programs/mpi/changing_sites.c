/* A few busy call sites whose communicator, datatype and size change, while the runtime's tables
 * fill up. Each rank sends only to itself. It prints the size of each series of messages. */
#include "expect.h"

enum { ROUNDS = 50, STEPS = 14, LARGEST = 1 << STEPS };

static __attribute__((noinline)) void exchange(MPI_Comm comm, int peer, int count,
                                               MPI_Datatype type, long bytes) {
    static char out[LARGEST], in[LARGEST];
    MPI_Request request, requests[2];
    for (int round = 0; round < ROUNDS; round++) {
        MOVE(0, bytes, Irecv, in, count, type, peer, round, comm, &request);
        MOVE(bytes, 0, Send, out, count, type, peer, round, comm);
        CALL(Wait, &request, MPI_STATUS_IGNORE);
        MOVE(0, bytes, Irecv, in, count, type, MPI_ANY_SOURCE, 0, comm, &requests[0]);
        MOVE(bytes, 0, Isend, out, count, type, peer, 0, comm, &requests[1]);
        CALL(Waitall, 2, requests, MPI_STATUSES_IGNORE);
    }
    if (rank == 0)
        printf("%d %ld\n", 2 * ROUNDS, bytes);
}

/* Each of these calls has a site, and so a row, of its own. */
#define FOUR(call) (call, call, call, call)
static void fill_the_table_of_calls(void) {
    FOUR(FOUR(CALL(Comm_size, MPI_COMM_WORLD, &size)));
}

static void run(void) {
    exchange(MPI_COMM_WORLD, rank, 0, MPI_BYTE, 0);
    for (int step = 0; step < STEPS; step++) {
        /* The library gives out the same two handles again, with other meanings. */
        int length = 1 << step, peer = step % 2 ? size - 1 - rank : rank;
        MPI_Datatype type;
        MPI_Comm comm;
        CALL(Type_contiguous, length, MPI_BYTE, &type);
        CALL(Type_commit, &type);
        CALL(Comm_split, MPI_COMM_WORLD, 0, peer, &comm);
        exchange(comm, peer, 1, type, length);
        if (step % 4 == 0)
            exchange(MPI_COMM_WORLD, rank, 2 * length - 1, MPI_BYTE, 2L * length - 1);
        if (step == STEPS / 2)
            fill_the_table_of_calls();
        CALL(Comm_free, &comm);
        CALL(Type_free, &type);
    }
}

int main(void) {
    start(MPI_THREAD_SINGLE);
    phase("first");
    run();
    phase("second");
    run();
    return finish();
}
