/* The ranks have the same work, but rank 0 shares its CPU with busy processes. */
#include "tests/programs/prof/burn.h"

#include <mpi.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RIVALS = 4 };

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    pid_t rivals[RIVALS];
    if (rank == 0) {
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET((size_t)sched_getcpu(), &one);
        sched_setaffinity(0, sizeof one, &one);
    }
    for (int i = 0; rank == 0 && i < RIVALS; i++) {
        if ((rivals[i] = fork()))
            continue;
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        BURN(2);
        _exit(0);
    }
    BURN(0.15);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; rank == 0 && i < RIVALS; i++)
        if (rivals[i] > 0 && kill(rivals[i], SIGKILL) == 0)
            waitpid(rivals[i], NULL, 0);
    return MPI_Finalize();
}
