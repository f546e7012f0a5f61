/* usage: whatif_jobs JOB [relax=Nx] [balance] [network]
 * Small MPI jobs, in which each change that `prof -whatif` predicts can really be made. Prints the
 * longest time that a rank took between starting and ending MPI. */
#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LARGE_BYTES = 4 << 20 };

static int rank;
static double speedup = 1;
static bool balance, network, sleeps;
static char message[2][LARGE_BYTES];

static double cpu_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void nap(double ms) {
    struct timespec left = {0, (long)(ms * 1e6)};
    while (nanosleep(&left, &left) != 0)
        ;
}

/* A job with more ranks than a small machine has cores sleeps through its work. */
__attribute__((noinline)) static void work(double ms) {
    if (sleeps)
        nap(ms);
    for (double end = cpu_ms() + ms; !sleeps && cpu_ms() < end;)
        for (volatile int i = 0; i < 1000; i++)
            ;
}

/* The empty statements keep these two on the stack, since the call is then not a tail call. */
__attribute__((noinline)) static void relax(double ms) {
    work(ms / speedup);
    __asm__ volatile("");
}

__attribute__((noinline)) static void update(double ms) {
    work(ms);
    __asm__ volatile("");
}

static void reduce(MPI_Comm comm) {
    double value = rank;
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, comm);
}

static void uneven(void) {
    for (int step = 0; step < 40; step++) {
        relax(balance ? 15 : rank == 0 ? 25 : 5);
        update(5);
        reduce(MPI_COMM_WORLD);
    }
}

/* Each rank has the same work in all, but not in any one step. */
static void moving(void) {
    for (int step = 0; step < 40; step++) {
        relax(balance ? 15 : step % 2 == rank ? 25 : 5);
        reduce(MPI_COMM_WORLD);
    }
}

static void second_path(void) {
    for (int step = 0; step < 40; step++) {
        (rank == 0 ? relax : update)(rank == 0 ? 30 : 21);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void turns(void) {
    for (int step = 0; step < 100; step++) {
        if (step % 2 == rank) {
            (rank == 0 ? relax : update)(rank == 0 ? 15 : 8);
            MPI_Send(message, 8, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD);
        } else {
            MPI_Recv(message, 8, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
    }
}

static void swap(int bytes, bool polls) {
    MPI_Request requests[2];
    MPI_Irecv(message[0], bytes, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(message[1], bytes, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
    for (int done = !polls; !done;)
        MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

/* A step is far shorter than the time between two samples. */
static void halo(void) {
    for (int step = 0; step < 4000; step++) {
        relax(0.2);
        update(0.1);
        swap(64, false);
    }
}

static void two_parts(void) {
    for (int step = 0; step < 40; step++) {
        relax(balance ? 9 : rank == 0 ? 16 : 2);
        swap(64, false);
        update(14);
        reduce(MPI_COMM_WORLD);
    }
}

static void polling(void) {
    for (int step = 0; step < 40; step++) {
        relax(balance ? 17 : rank == 0 ? 30 : 4);
        swap(64, true);
    }
}

static void transfer(void) {
    for (int step = 0; step < 400; step++) {
        relax(1.5);
        swap(network ? 0 : LARGE_BYTES, false);
    }
}

static void late_receiver(void) {
    for (int step = 0; step < 40; step++) {
        if (rank == 0) {
            MPI_Send(message, LARGE_BYTES / 16, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
            update(10);
        } else {
            relax(20);
            MPI_Recv(message, LARGE_BYTES / 16, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

/* The receive is posted early, but the data moves only once its rank enters MPI again. */
static void overlap(void) {
    for (int step = 0; step < 40; step++) {
        if (rank == 0) {
            update(1);
            MPI_Send(message, LARGE_BYTES / 16, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
            update(10);
        } else {
            MPI_Request request;
            MPI_Irecv(message, LARGE_BYTES / 16, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &request);
            relax(20);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

/* The root of a small broadcast does not wait, so a faster root runs ahead. */
static void broadcast(void) {
    for (int step = 0; step < 40; step++) {
        (rank == 0 ? relax : update)(rank == 0 ? 20 : 10);
        MPI_Bcast(message, 8, MPI_CHAR, 0, MPI_COMM_WORLD);
        if (rank == 0)
            update(8);
    }
}

static void napping(void) {
    for (int step = 0; step < 40; step++) {
        relax(15);
        nap(15);
        reduce(MPI_COMM_WORLD);
    }
}

static void *run_thread(void *tag) {
    int values[2] = {*(int *)tag};
    for (int step = 0; step < 40; step++) {
        (values[0] == rank ? relax : update)(values[0] == rank ? 30 : 10);
        MPI_Sendrecv(values, 1, MPI_INT, 1 - rank, values[0], values + 1, 1, MPI_INT, 1 - rank,
                     values[0], MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return NULL;
}

static void threads(void) {
    pthread_t ids[2];
    int tags[] = {0, 1};
    for (int i = 0; i < 2; i++)
        pthread_create(&ids[i], NULL, run_thread, &tags[i]);
    for (int i = 0; i < 2; i++)
        pthread_join(ids[i], NULL);
}

static void rows(void) {
    MPI_Comm row;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &row);
    for (int step = 0; step < 30; step++) {
        (rank == 0 ? relax : update)(balance ? 17.5 : rank == 0 ? 30 : rank == 3 ? 20 : 10);
        reduce(row);
        update(10);
        MPI_Alltoall(message[0], 8, MPI_CHAR, message[1], 8, MPI_CHAR, MPI_COMM_WORLD);
    }
    MPI_Comm_free(&row);
}

static const struct job {
    const char *name;
    void (*run)(void);
    bool sleeps;
} jobs[] = {{"uneven", uneven, false},
            {"moving", moving, false},
            {"second_path", second_path, false},
            {"turns", turns, false},
            {"halo", halo, false},
            {"two_parts", two_parts, false},
            {"polling", polling, false},
            {"transfer", transfer, false},
            {"late_receiver", late_receiver, false},
            {"overlap", overlap, false},
            {"broadcast", broadcast, false},
            {"napping", napping, false},
            {"threads", threads, true},
            {"rows", rows, true},
            {0}};

int main(int argc, char **argv) {
    const struct job *job = jobs;
    while (job->name && (argc < 2 || strcmp(argv[1], job->name) != 0))
        job++;
    if (!job->name) {
        fputs("usage: whatif_jobs JOB [relax=Nx] [balance] [network]\n", stderr);
        return 2;
    }
    for (int i = 2; i < argc; i++) {
        balance |= strcmp(argv[i], "balance") == 0;
        network |= strcmp(argv[i], "network") == 0;
        if (strncmp(argv[i], "relax=", 6) == 0)
            speedup = strtod(argv[i] + 6, NULL);
    }
    int level = job->run == threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    sleeps = job->sleeps;
    MPI_Init_thread(&argc, &argv, level, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double seconds = -MPI_Wtime();
    job->run();
    seconds += MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0)
        printf("figure %.6f\n", seconds);
    MPI_Finalize();
    return 0;
}
