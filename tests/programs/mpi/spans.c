/* Calls that last across caliper points, clears and suspensions, in the way that the argument
 * names. In the cases "mpi" and "io", a second thread changes the experiment while the main thread
 * is in one call, whose length it prints. */
#include <SpeedShop/api.h>
#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static int pipe_ends[2];
static bool uses_io;

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void *work(void *unused) {
    for (double end = seconds(CLOCK_THREAD_CPUTIME_ID) + 0.15;
         seconds(CLOCK_THREAD_CPUTIME_ID) < end;)
        continue;
    return unused;
}

/* The call ends during the last suspension if `argument` is not NULL. */
static void *steer(void *argument) {
    usleep(300000);
    ssrt_buffer_clear();
    usleep(50000);
    ssrt_caliper_point(0, "inside");
    usleep(50000);
    ssrt_experiment_suspend();
    usleep(100000);
    ssrt_experiment_restart();
    usleep(50000);
    ssrt_caliper_point(0, "last");
    usleep(50000);
    if (argument)
        ssrt_experiment_suspend();
    if (uses_io)
        return write(pipe_ends[1], "", 1) == 1 ? NULL : argument;
    MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF);
    return NULL;
}

static void wait_while_steered(char *ends_suspended) {
    pthread_t thread;
    char byte;
    if (pipe(pipe_ends) != 0)
        return;
    pthread_create(&thread, NULL, steer, ends_suspended);
    double start = seconds(CLOCK_MONOTONIC);
    if (!uses_io)
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    else if (read(pipe_ends[0], &byte, 1) != 1) /* the long read */
        return;
    printf("%f\n", seconds(CLOCK_MONOTONIC) - start);
    pthread_join(thread, NULL);
}

/* A limit on the size of rank 0's file stands in for a full disk. */
static void fill_the_disk(int rank) {
    if (rank == 0)
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){1, RLIM_INFINITY});
    for (int i = 0; i < 100000; i++)
        MPI_Barrier(MPI_COMM_SELF);
    usleep(200000);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
    int level, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    uses_io = strcmp(argv[1], "io") == 0;
    if (uses_io || strcmp(argv[1], "mpi") == 0) {
        wait_while_steered(argv[2]);
    } else if (strcmp(argv[1], "late") == 0) {
        usleep(rank ? 700000 : 0);
        MPI_Barrier(MPI_COMM_WORLD);
    } else if (strcmp(argv[1], "suspended") == 0) {
        usleep(100000);
        MPI_Pcontrol(rank == 0);
        usleep(rank == 0 && argv[2] ? 100000 : 400000);
        MPI_Barrier(MPI_COMM_WORLD);
    } else if (strcmp(argv[1], "cut") == 0) {
        fill_the_disk(rank);
    } else if (strcmp(argv[1], "threads") == 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, work, NULL);
        pthread_join(thread, NULL);
        work(NULL);
    } else {
        printf("%d\n", getpid());
        fflush(stdout);
        MPI_Recv(NULL, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* for ever */
    }
    MPI_Finalize();
}
