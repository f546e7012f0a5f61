/* Sends, receives and every way to end a request, on two ranks. */
#include "expect.h"

/* The analyser's MPI model knows only Wait and Waitall. */
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)

enum { MANY = 3000 };
static int out[MANY], in[MANY], other;
static MPI_Comm world;
static MPI_Status *volatile no_statuses = MPI_STATUSES_IGNORE;

static void blocking(void) {
    static char space[4096];
    MPI_Status status;
    phase("blocking");
    CALL(Buffer_attach, space, sizeof space);
    if (rank == 0) {
        MOVE(40, 0, Send, out, 10, MPI_INT, 1, 0, world); // the first send
        MOVE(24, 0, Ssend, out, 3, MPI_DOUBLE, 1, 0, world);
        MOVE(5, 0, Bsend, out, 5, MPI_CHAR, 1, 0, world);
        CALL(Send, NULL, 0, MPI_INT, 1, 0, world);
    } else {
        MOVE(0, 40, Recv, in, 100, MPI_INT, MPI_ANY_SOURCE, 0, world, MPI_STATUS_IGNORE);
        MOVE(0, 24, Recv, in, 50, MPI_DOUBLE, 0, MPI_ANY_TAG, world, &status);
        MOVE(0, 5, Recv, in, 100, MPI_CHAR, 0, 0, world, &status);
        CALL(Recv, in, 100, MPI_INT, 0, 0, world, &status);
    }
    MOVE(4 + 4 * rank, 4 + 4 * other, Sendrecv, out, 1 + rank, MPI_INT, other, 1, in, 9, MPI_INT,
         other, 1, world, MPI_STATUS_IGNORE);
    MOVE(28, 28, Sendrecv_replace, in, 7, MPI_INT, other, 1, other, 1, world, &status);
    CALL(Sendrecv, out, 5, MPI_INT, MPI_PROC_NULL, 1, in, 5, MPI_INT, MPI_PROC_NULL, 1, world,
         &status);
}

static void post(MPI_Request *requests, int count) {
    for (int i = 0; i < count; i++) {
        CALL(Irecv, &in[i], 1, MPI_INT, other, 2, world, &requests[i]);
        MOVE(4, 0, Isend, out, 1, MPI_INT, other, 2, world, &requests[count + i]);
    }
}

static void completions(void) {
    static MPI_Request requests[2 * MANY];
    int flag = 0, index = 0, indices[6];
    phase("posted");
    post(requests, MANY);
    phase("completed");
    CALL(Waitall, 2 * MANY, requests, no_statuses);
    ARRIVED(4 * MANY, Irecv);

    phase("each_way");
    post(requests, 3);
    while (index != MPI_UNDEFINED)
        CALL(Waitany, 6, requests, &index, MPI_STATUS_IGNORE);
    post(requests, 3);
    do
        CALL(Testany, 6, requests, &index, &flag, MPI_STATUS_IGNORE);
    while (!flag || index != MPI_UNDEFINED);
    post(requests, 3);
    for (int done = 0; done != MPI_UNDEFINED;)
        CALL(Waitsome, 6, requests, &done, indices, no_statuses);
    post(requests, 3);
    for (int done = 0; done != MPI_UNDEFINED;)
        CALL(Testsome, 6, requests, &done, indices, no_statuses);
    post(requests, 3);
    for (flag = 0; !flag;)
        CALL(Testall, 6, requests, &flag, no_statuses);
    post(requests, 1);
    for (flag = 0; !flag;)
        CALL(Request_get_status, requests[0], &flag, MPI_STATUS_IGNORE);
    for (int i = 0; i < 2; i++)
        for (flag = 0; !flag;)
            CALL(Test, &requests[i], &flag, MPI_STATUS_IGNORE);
    ARRIVED(4 * 16, Irecv);
}

static void persistent(void) {
    MPI_Request requests[2];
    phase("persistent");
    CALL(Recv_init, in, 100, MPI_INT, MPI_ANY_SOURCE, 3, world, &requests[0]);
    CALL(Send_init, out, 6, MPI_INT, other, 3, world, &requests[1]);
    for (int i = 0; i < 4; i++) {
        MOVE(24, 24, Startall, 2, requests);
        CALL(Waitall, 2, requests, no_statuses);
    }
    CALL(Waitall, 2, requests, no_statuses);
    CALL(Start, &requests[0]);
    MOVE(24, 0, Start, &requests[1]);
    phase("persistent_done");
    CALL(Waitall, 2, requests, no_statuses);
    ARRIVED(24, Start);
    CALL(Request_free, &requests[0]);
    CALL(Request_free, &requests[1]);
}

static void probed(void) {
    MPI_Request requests[3];
    MPI_Message message;
    phase("probed");
    MOVE(12, 0, Isend, out, 3, MPI_INT, other, 4, world, &requests[0]);
    MOVE(20, 0, Issend, out, 5, MPI_INT, other, 4, world, &requests[1]);
    CALL(Mprobe, MPI_ANY_SOURCE, 4, world, &message, MPI_STATUS_IGNORE);
    MOVE(0, 12, Mrecv, in, 100, MPI_INT, &message, MPI_STATUS_IGNORE);
    for (int found = 0; !found;)
        CALL(Improbe, other, 4, world, &found, &message, MPI_STATUS_IGNORE);
    MOVE(0, 20, Imrecv, in, 100, MPI_INT, &message, &requests[2]);
    CALL(Waitall, 3, requests, no_statuses);
    CALL(Mprobe, MPI_PROC_NULL, 4, world, &message, MPI_STATUS_IGNORE);
    CALL(Mrecv, in, 100, MPI_INT, &message, MPI_STATUS_IGNORE);
}

/* Each round's type and communicator get the handles of the last one's. */
static void freed_early(void) {
    MPI_Request request;
    phase("freed_early");
    CALL(Irecv, in, 10, MPI_INT, other, 5, world, &request);
    CALL(Cancel, &request);
    CALL(Wait, &request, MPI_STATUS_IGNORE);
    for (int round = 1; round <= 4; round++) {
        MPI_Datatype type;
        MPI_Comm comm;
        MPI_Request send;
        CALL(Type_contiguous, round, MPI_INT, &type);
        CALL(Type_commit, &type);
        CALL(Comm_split, world, 0, round % 2 ? other : rank, &comm);
        CALL(Irecv, in, 9, type, MPI_ANY_SOURCE, 5, comm, &request);
        MOVE(8 * round, 0, Isend, out, 2, type, round % 2 ? rank : other, 5, comm, &send);
        CALL(Request_free, &send);
        CALL(Type_free, &type);
        CALL(Barrier, world);
        CALL(Comm_free, &comm);
        CALL(Wait, &request, MPI_STATUS_IGNORE);
        ARRIVED(8 * round, Irecv);
    }
}

static void failures(void) {
    MPI_Request requests[4];
    phase("failures");
    CALL(Comm_set_errhandler, world, MPI_ERRORS_RETURN);
    REQUIRE(CALL(Send, out, 5, MPI_DATATYPE_NULL, other, 6, world) != MPI_SUCCESS);
    REQUIRE(CALL(Send, out, 5, MPI_INT, size, 6, world) != MPI_SUCCESS);
    CALL(Irecv, in, 9, MPI_INT, other, 6, world, &requests[0]);
    CALL(Irecv, in + 9, 1, MPI_INT, other, 6, world, &requests[1]);
    MOVE(8, 0, Isend, out, 2, MPI_INT, other, 6, world, &requests[2]);
    MOVE(8, 0, Isend, out, 2, MPI_INT, other, 6, world, &requests[3]);
    CALL(Waitall, 2, requests + 2, no_statuses);
    CALL(Barrier, world);
    REQUIRE(CALL(Waitall, 2, requests, no_statuses) != MPI_SUCCESS);
    ARRIVED(8, Irecv);
}

int main(int argc, char **argv) {
    (void)argv;
    start(argc > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE);
    world = MPI_COMM_WORLD;
    other = 1 - rank;
    blocking();
    completions();
    persistent();
    probed();
    freed_early();
    /* Open MPI 4.1, with threads, hangs in a Waitall of a request that has already failed. */
    if (argc == 1)
        failures();
    return finish();
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
