/* Plants one wait of each kind, each in a phase of its own, and prints how long each really was:
 * "PHASE SECONDS", from the moment one rank arrived to the moment the late one did. Rank 1 is late,
 * except to the reduction, where the last rank is. */
#include <SpeedShop/api.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROUNDS = 3, LARGE = 1 << 20 };

static char large[LARGE];
static int rank, size;

/* The wall clock, which time namespaces leave alone. */
static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* It counts CPU time, so that a busy machine gives it as many samples as an idle one. */
__attribute__((noinline)) static void dawdle(void) {
    static volatile unsigned sink;
    for (clock_t end = clock() + CLOCKS_PER_SEC * 6 / 100; clock() < end;)
        for (unsigned i = 0; i < 20000; i++)
            sink += i;
}

/* Each gives the time at which this rank arrived. */
static double sender(void) {
    int value = 0;
    MPI_Request request;
    if (rank == 1)
        dawdle();
    double arrived = now();
    if (rank == 0) {
        MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE); /* waits for the sender */
    } else if (rank == 1) {
        MPI_Send(&value, 1, MPI_INT, 0, 1, MPI_COMM_WORLD); /* the late send */
    }
    return arrived;
}

static double receiver(void) {
    MPI_Status status;
    if (rank == 1)
        dawdle();
    double arrived = now();
    if (rank == 0)
        MPI_Ssend(large, LARGE, MPI_CHAR, 1, 2, MPI_COMM_WORLD); /* waits for the receiver */
    else if (rank == 1)
        MPI_Recv(large, LARGE, MPI_CHAR, 0, 2, MPI_COMM_WORLD, &status); /* late receive */
    return arrived;
}

static double poller(void) {
    int value = 0, found = 0;
    if (rank == 1) {
        dawdle();
        double arrived = now();
        MPI_Send(&value, 1, MPI_INT, 0, 3, MPI_COMM_WORLD); /* the polled send */
        return arrived;
    }
    double arrived = now();
    while (rank == 0 && !found)
        MPI_Iprobe(1, 3, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE); /* polls for the sender */
    if (rank == 0)
        MPI_Recv(&value, 1, MPI_INT, 1, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return arrived;
}

static double reduction(void) {
    int value = 1;
    if (rank == size - 1)
        dawdle();
    double arrived = now();
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* the reduction */
    return arrived;
}

static void plant(const char *phase, double (*meet)(void), int late) {
    double waited = 0, *arrivals = calloc((size_t)size, sizeof *arrivals);
    ssrt_caliper_point(0, phase);
    for (int round = 0; round < ROUNDS; round++) {
        double arrived = meet();
        MPI_Allgather(&arrived, 1, MPI_DOUBLE, arrivals, 1, MPI_DOUBLE, MPI_COMM_WORLD);
        waited += arrivals[late] > arrivals[0] ? arrivals[late] - arrivals[0] : 0;
    }
    if (rank == 0)
        printf("%s %.6f\n", phase, waited);
    free(arrivals);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD);
    plant("sender", sender, 1);
    plant("receiver", receiver, 1);
    plant("poller", poller, 1);
    plant("reduction", reduction, size - 1);
    ssrt_caliper_point(0, "say \"<b>\\\n#é");
    return MPI_Finalize();
}
