/* Ends badly, in the way that its argument names. With "mpi" after that, only rank 1 does. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static char *volatile nowhere;
static volatile size_t size = 100000;

__attribute__((noinline)) static void go_wrong(const char *way) {
    if (strcmp(way, "store") == 0)
        *nowhere = 1; /* the bad store */
    if (strcmp(way, "library") == 0)
        memset(nowhere, 0, size); /* the bad call */
    if (strcmp(way, "abort") == 0)
        abort(); /* the abort */
    if (strcmp(way, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(way, "mpi_abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 7);
    exit(3);
}

static void ignore(int signal) {
    (void)signal;
}

int main(int count, char **words) {
    int rank = 1;
    if (count > 2) {
        MPI_Init(NULL, NULL);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (getenv("HANDLE_ABORT"))
        signal(SIGABRT, ignore);
    if (rank == 1)
        go_wrong(words[1]);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
