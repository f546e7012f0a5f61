/* In each step, one thread of three is the last to reach an inner barrier, and another is the last
 * to end the region. Rank 0 of an MPI job skips that region, and so waits for the others. An
 * argument names another way to run. */
#include <SpeedShop/api.h>
#include <omp.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

enum { STEPS = 3 };

static void nap(int milliseconds) {
    usleep(1000 * (useconds_t)milliseconds);
}

static void meet(void) {
#ifdef WITH_MPI
    MPI_Barrier(MPI_COMM_WORLD); /* @meet */
#endif
}

static void relay(void) {
#pragma omp parallel num_threads(3) /* @relay */
    {
        nap(omp_get_thread_num() == 1 ? 200 : 10);
#pragma omp barrier /* @inner */
        nap(omp_get_thread_num() == 2 ? 100 : 10);
    }
}

static void steps(int rank) {
    for (int step = 0; step < STEPS; step++) {
        if (rank)
            relay();
        meet();
        ssrt_caliper_point(1, step ? "later" : "first");
    }
}

/* A worker calls MPI inside the region. */
static void inside(int rank) {
#pragma omp parallel num_threads(2) /* @inside */
    if (omp_get_thread_num() == 1) {
        nap(rank ? 300 : 0);
        meet();
        nap(rank ? 0 : 300);
    }
}

static void nested(void) {
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2) /* @outer */
    if (omp_get_thread_num() == 1) {
#pragma omp parallel num_threads(2) /* @nested */
        nap(omp_get_thread_num() == 1 ? 300 : 10);
    }
}

static void tasks(void) {
#pragma omp parallel num_threads(2) /* @tasks */
    {
#pragma omp critical
        nap(100);
#pragma omp master
        for (int i = 0; i < 6; i++) {
#pragma omp task
            nap(50);
        }
    }
}

/* At the kill, thread 0 waits at the barrier, and the others have not reached it. */
static void killed(void) {
    relay();
#pragma omp parallel num_threads(3) /* @killed */
    {
        if (omp_get_thread_num() == 1) {
            nap(300);
#pragma omp critical
            raise(SIGKILL);
        }
        nap(omp_get_thread_num() == 2 ? 60000 : 0);
#pragma omp barrier /* @never */
        nap(1);
    }
}

static void suspended(void) {
    relay();
    ssrt_buffer_clear();
    relay();
    ssrt_experiment_suspend();
    relay();
    ssrt_experiment_restart();
    relay();
}

static void many(void) {
    for (int i = 0; i < 150000; i++) {
#pragma omp parallel num_threads(i % 1000 ? 1 : 2) /* @many */
#pragma omp critical
        __asm__ volatile("");
    }
}

int main(int argc, char **argv) {
    const char *way = argc > 1 ? argv[1] : "steps";
    int rank = 1;
#ifdef WITH_MPI
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    if (strcmp(way, "steps") == 0)
        steps(rank);
    else if (strcmp(way, "inside") == 0)
        inside(rank);
    else if (strcmp(way, "nested") == 0)
        nested();
    else if (strcmp(way, "tasks") == 0)
        tasks();
    else if (strcmp(way, "killed") == 0)
        killed();
    else if (strcmp(way, "suspended") == 0)
        suspended();
    else
        many();
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
