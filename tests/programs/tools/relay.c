/* Rank 0 sends rank 1 three messages of 8 bytes, then, late, 5,000 of 16. With an argument, rank 1
 * then waits for one more, and rank 0 is killed. */
#include <mpi.h>
#include <signal.h>
#include <unistd.h>

__attribute__((noinline)) static void pass(int rank, int messages, int bytes) {
    char data[16] = {0};
    for (int i = 0; i < messages; i++) {
        if (rank == 0)
            MPI_Send(data, bytes, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(data, bytes, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

int main(int count, char **words) {
    int rank;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Pcontrol(2);
    pass(rank, 3, 8);
    MPI_Pcontrol(2);
    usleep(rank ? 0 : 50000);
    pass(rank, 5000, 16);
    MPI_Barrier(MPI_COMM_WORLD);
    if (count > 1 && rank == 0) {
        usleep(200000);
        raise(SIGKILL);
    }
    pass(rank, count > 1, 1);
    MPI_Finalize();
    return 0;
}
