/* Rank 1 sends rank 0 a message in each way that matching must get right. A message is as many
 * bytes long as the number of the line that sends it. Prints how many were received. With "hang",
 * both ranks then wait for ever, once they have written their pids. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { ROOM = 1000, THREADS = 3, PER_THREAD = 50 };

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
#define SEND(tag, comm) MPI_Send(out, __LINE__, MPI_CHAR, 0, tag, comm)
#define ISEND(tag, comm, request) MPI_Isend(out, __LINE__, MPI_CHAR, 0, tag, comm, request)

static const char out[ROOM];
static char in[4][ROOM];
static int rank;

/* The receives end in the opposite order. */
static int wildcards(void) {
    MPI_Request requests[3];
    if (rank) {
        SEND(1, WORLD);
        SEND(1, WORLD);
        SEND(1, WORLD);
        return 0;
    }
    MPI_Irecv(in[0], ROOM, MPI_CHAR, MPI_ANY_SOURCE, 1, WORLD, &requests[0]);
    MPI_Irecv(in[1], ROOM, MPI_CHAR, 1, MPI_ANY_TAG, WORLD, &requests[1]);
    MPI_Recv(in[2], ROOM, MPI_CHAR, 1, 1, WORLD, IGNORE);
    MPI_Wait(&requests[1], IGNORE);
    MPI_Wait(&requests[0], IGNORE);
    return 3;
}

static int cancelled(void) {
    MPI_Request request;
    if (!rank) {
        MPI_Irecv(in[0], ROOM, MPI_CHAR, 1, 2, WORLD, &request);
        MPI_Cancel(&request);
        MPI_Wait(&request, IGNORE);
    }
    MPI_Ibarrier(WORLD, &request);
    MPI_Wait(&request, IGNORE);
    if (rank)
        SEND(2, WORLD);
    else
        MPI_Recv(in[0], ROOM, MPI_CHAR, 1, 2, WORLD, IGNORE);
    return 1;
}

/* The probe takes the first message, and the receive that follows gets the second. */
static int probed(void) {
    MPI_Message message;
    if (rank) {
        SEND(3, WORLD);
        SEND(3, WORLD);
        return 0;
    }
    MPI_Mprobe(MPI_ANY_SOURCE, 3, WORLD, &message, IGNORE);
    MPI_Probe(1, 3, WORLD, IGNORE);
    MPI_Recv(in[0], ROOM, MPI_CHAR, 1, 3, WORLD, IGNORE);
    MPI_Mrecv(in[1], ROOM, MPI_CHAR, &message, IGNORE);
    return 2;
}

static int persistent(void) {
    MPI_Request request;
    if (rank)
        MPI_Send_init(out, __LINE__ + 4, MPI_CHAR, 0, 4, WORLD, &request);
    else
        MPI_Recv_init(in[0], ROOM, MPI_CHAR, 1, 4, WORLD, &request);
    for (int i = 0; i < 3; i++) {
        MPI_Start(&request);
        for (int done = 0; !done;)
            MPI_Test(&request, &done, IGNORE);
    }
    MPI_Request_free(&request);
    return 3;
}

/* One tag on four communicators, received in the opposite order. */
static int communicators(void) {
    MPI_Comm copy, reversed, inter;
    MPI_Request requests[4];
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Intercomm_create(MPI_COMM_SELF, 0, WORLD, !rank, 9, &inter);
    if (rank) {
        ISEND(5, WORLD, &requests[0]);
        ISEND(5, copy, &requests[1]);
        MPI_Isend(out, __LINE__, MPI_CHAR, 1, 5, reversed, &requests[2]);
        ISEND(5, inter, &requests[3]);
        for (int i = 0; i < 4; i++)
            MPI_Wait(&requests[i], IGNORE);
    } else {
        const MPI_Comm comms[] = {inter, reversed, copy, WORLD};
        for (int i = 0; i < 4; i++)
            MPI_Recv(in[0], ROOM, MPI_CHAR, MPI_ANY_SOURCE, 5, comms[i], IGNORE);
    }
    MPI_Barrier(inter);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&reversed);
    MPI_Comm_free(&copy);
    return 4;
}

static void *race(void *buffer) {
    for (int i = 0; i < PER_THREAD; i++)
        if (rank)
            SEND(6, WORLD);
        else
            MPI_Recv(buffer, ROOM, MPI_CHAR, 1, 6, WORLD, IGNORE);
    return NULL;
}

static int threads(void) {
    pthread_t ids[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&ids[i], NULL, race, in[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(ids[i], NULL);
    return THREADS * PER_THREAD;
}

int main(int argc, char **argv) {
    int (*const ways[])(void) = {wildcards, cancelled, probed, persistent, communicators, threads};
    int provided, received = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(WORLD, &rank);
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        received += ways[i]();
    MPI_Comm never_freed; /* MPICH 5 refuses to free one that holds a message, even the world */
    MPI_Comm_dup(WORLD, &never_freed);
    if (rank)
        SEND(7, never_freed); /* nobody receives this */
    MPI_Barrier(WORLD);
    if (!rank)
        printf("%d\n", received);
    if (argc > 1 && strcmp(argv[1], "hang") == 0) {
        printf("pid %d\n", (int)getpid());
        fflush(stdout);
        MPI_Recv(in[0], ROOM, MPI_CHAR, !rank, 8, WORLD, IGNORE); /* hangs here */
    }
    return MPI_Finalize();
}
