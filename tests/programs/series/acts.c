/* Does what its arguments name, each NAME=NUMBER, and opens each act with a caliper point of that
 * name. For each act, rank 0 prints its name, when it began and ended in seconds since the epoch,
 * and the CPU time that it used. With WITHOUT_POINTS in the environment, only the first act has a
 * point. With the macro WITH_MPI, rank 1 makes rank 0 wait in MPI. */
#include "tests/programs/runtime/work.h"

#include <SpeedShop/api.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

enum { MEGABYTE = 1000000, STEPS = 200 };

WORKER(work)

static int rank, channel[2];
static char *held;
static size_t held_size;

static void nap(double seconds) {
    require(!usleep((useconds_t)(seconds * 1e6)), "a sleep was cut short");
}

static void *write_late(void *seconds) {
    nap(*(double *)seconds);
    require(write(channel[1], "", 1) == 1, "cannot write");
    return NULL;
}

static void block_in_read(double seconds) {
    pthread_t writer;
    char byte;
    pthread_create(&writer, NULL, write_late, &seconds);
    require(read(channel[0], &byte, 1) == 1, "cannot read");
    pthread_join(writer, NULL);
}

static void hold(double megabytes) {
    held_size = (size_t)(megabytes * MEGABYTE);
    held = mmap(NULL, held_size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(held != MAP_FAILED, "out of memory");
    memset(held, 1, held_size);
}

/* Keeps to the wall clock, so that a busy machine changes nothing. */
static void keep_step(double start, double seconds) {
    double left = start + seconds - seconds_on(CLOCK_MONOTONIC);
    if (left > 0)
        nap(left);
}

static void leak(double megabytes_per_second) {
    double start = seconds_on(CLOCK_MONOTONIC);
    for (int step = 1; step <= STEPS; step++) {
        ssrt_caliper_point(0, "step");
        hold(megabytes_per_second * 0.01);
        keep_step(start, step * 0.01);
    }
}

/* A step takes 2 ms at first, and so many times as long at last. */
static void slow_down(double factor) {
    double start = seconds_on(CLOCK_MONOTONIC), due = 0;
    for (int step = 0; step < 2 * STEPS; step++) {
        ssrt_caliper_point(0, "step");
        due += 0.002 * (1 + (factor - 1) * step / (2 * STEPS));
        keep_step(start, due);
    }
}

/* Alternates between 2 ms of work and 2 ms of sleep. */
static void alternate(double seconds) {
    for (int step = 0; step < seconds / 0.004; step++) {
        ssrt_caliper_point(0, "busy");
        work(0.002);
        ssrt_caliper_point(0, "idle");
        nap(0.002);
    }
}

#ifdef WITH_MPI
static void *receive(void *unused) {
    MPI_Recv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return unused;
}

static void poll_for_message(void) {
    for (int found = 0; !found;)
        MPI_Iprobe(1, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    receive(NULL);
}

/* Another thread waits, while this one keeps the runtime's timers going. */
static void receive_aside(void) {
    pthread_t receiver;
    pthread_create(&receiver, NULL, receive, NULL);
    while (pthread_tryjoin_np(receiver, NULL))
        work(0.001);
}

static void act_in_mpi(const char *name, double seconds) {
    int messages = strcmp(name, "chat") == 0 ? (int)(seconds / 0.001) : 1;
    for (int i = 0; i < messages; i++) {
        if (rank == 1) {
            nap(seconds / messages);
            MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
        } else if (strcmp(name, "poll") == 0) {
            poll_for_message();
        } else if (strcmp(name, "aside") == 0) {
            receive_aside();
        } else {
            receive(NULL);
        }
    }
}
#endif

static void act(const char *name, double number) {
    if (strcmp(name, "work") == 0)
        work(number);
    else if (strcmp(name, "sleep") == 0)
        nap(number);
    else if (strcmp(name, "read") == 0)
        block_in_read(number);
    else if (strcmp(name, "hold") == 0)
        hold(number);
    else if (strcmp(name, "release") == 0)
        munmap(held, held_size);
    else if (strcmp(name, "leak") == 0)
        leak(number);
    else if (strcmp(name, "slow") == 0)
        slow_down(number);
    else if (strcmp(name, "alternate") == 0)
        alternate(number);
    else if (strcmp(name, "suspend") == 0)
        ssrt_experiment_suspend();
    else if (strcmp(name, "restart") == 0)
        ssrt_experiment_restart();
#ifdef WITH_MPI
    else
        act_in_mpi(name, number);
#endif
}

int main(int argc, char **argv) {
#ifdef WITH_MPI
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    require(!pipe(channel), "no pipe");
    for (int i = 1; i < argc; i++) {
        char *number = argv[i], *name = strsep(&number, "=");
        if (i == 1 || !getenv("WITHOUT_POINTS"))
            ssrt_caliper_point(0, name);
        double start = seconds_on(CLOCK_REALTIME), cpu = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
        act(name, number ? strtod(number, NULL) : 0);
        if (rank == 0)
            dprintf(1, "%s %f %f %f\n", name, start, seconds_on(CLOCK_REALTIME),
                    seconds_on(CLOCK_PROCESS_CPUTIME_ID) - cpu);
    }
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
