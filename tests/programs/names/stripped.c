/* Built with -s -rdynamic, so that the static functions have no names. Each makes one kind of call.
 * With an argument, the ranks end in a deadlock. */
#include <mpi.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

static int rank;
static void *volatile block;
static volatile double zero;

KEPT static void meet(void) {
    MPI_Barrier(MPI_COMM_WORLD);
}

KEPT static void meet_indirectly(void) {
    meet();
}

KEPT static void share(void) {
    int value = 0;
    MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
}

KEPT static void post(void) {
    MPI_Send(&rank, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
}

KEPT static void ask(void) {
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
}

KEPT static void hear(void) {
    MPI_Recv(NULL, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

KEPT static void chores(void) {
    block = malloc(7777777);
    zero = (double)write(STDOUT_FILENO, "hello\n", 6) / zero * zero;
}

KEPT static void spin(void) {
    for (volatile int i = 0; i < 100000; i++)
        ;
}

KEPT void solve(void) {
    usleep(rank ? 200000 : 0);
    meet_indirectly();
    share();
    chores();
}

/* Its calls of post() outnumber those that are walked when a site is new. */
KEPT void setup(void) {
    share();
    for (int i = 0; i < 1000; i++)
        post();
}

KEPT void iterate(void) {
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 3;) {
        spin();
        post();
    }
}

KEPT void deadlock(void) {
    hear();
}

/* Each value of `path` gives another stack. */
KEPT void wander(unsigned path, int depth) {
    if (!depth)
        ask();
    else if (path & 1)
        wander(path >> 1, depth - 1);
    else
        wander(path >> 1 | 1u << 30, depth - 1);
    block = NULL;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (argc > 1)
        deadlock();
    setup();
    solve();
    iterate();
    for (unsigned path = 0; path < 100000; path++)
        wander(path, 17);
    return MPI_Finalize();
}
