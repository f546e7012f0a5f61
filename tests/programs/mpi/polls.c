/* Polls so often, in each way, that most polls go untimed. Then one at the same site succeeds. */
#include "expect.h"

#include <string.h>
#include <unistd.h>

enum { FAILURES = 5000, MESSAGES = 40 };
enum way { TEST, TESTANY, TESTANY_OF_TWO, TESTALL, TESTSOME, IPROBE, WAYS };

static const char *const calls[WAYS] = {"Test",    "Testany",  "Testany",
                                        "Testall", "Testsome", "Iprobe"};

static int has_arrived(enum way way, MPI_Request requests[2]) {
    int flag = 0, index;
    if (way == TEST)
        MPI_Test(requests, &flag, MPI_STATUS_IGNORE);
    else if (way == TESTANY || way == TESTANY_OF_TWO)
        MPI_Testany(way == TESTANY ? 1 : 2, requests, &index, &flag, MPI_STATUS_IGNORE);
    else if (way == TESTALL)
        MPI_Testall(1, requests, &flag, MPI_STATUSES_IGNORE);
    else if (way == TESTSOME)
        MPI_Testsome(1, requests, &flag, &index, MPI_STATUSES_IGNORE);
    else
        MPI_Iprobe(1, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    return flag;
}

/* The checker does not know that a test completes a request. */
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)
/* Rank 0 asks for a message and polls until it is there. A caliper point cuts one run of polls. */
static void receive(enum way way, int number) {
    static char labels[WAYS][8];
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    int value = -1;
    if (way != IPROBE)
        CALL(Irecv, &value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, requests);
    long polls = 0;
    for (int done = 0; !done; polls++) {
        if (number == MESSAGES / 2 && polls == FAILURES / 2) {
            expect(calls[way], polls, 0, 0);
            snprintf(labels[way], sizeof labels[way], "way%d", way);
            phase(labels[way]);
        }
        if (polls == FAILURES)
            MOVE(0, 0, Send, NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
        done = has_arrived(way, requests);
    }
    expect(calls[way], polls - (number == MESSAGES / 2 ? FAILURES / 2 : 0), 0, 0);
    if (way == IPROBE)
        MOVE(0, sizeof value, Recv, &value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
        ARRIVED(sizeof value, Irecv);
    REQUIRE(value == number);
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

static void answer(int number) {
    MOVE(0, 0, Recv, NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    usleep(200);
    MOVE(sizeof number, 0, Send, &number, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
    start(argc > 1 && strcmp(argv[1], "thread-multiple") == 0 ? MPI_THREAD_MULTIPLE
                                                              : MPI_THREAD_SINGLE);
    phase("first");
    for (enum way way = TEST; way < WAYS; way++)
        for (int number = 0; number < MESSAGES; number++)
            rank == 0 ? receive(way, number) : answer(number);
    return finish();
}
