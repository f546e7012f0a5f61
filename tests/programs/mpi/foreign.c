/* With LIBRARY, an MPI that ssrt does not know; without, a program that uses it. */
#include <stdio.h>

int MPI_Init(int *argc, char ***argv);
int MPI_Comm_rank(long comm, int *rank);

#ifdef LIBRARY
int MPI_Init(int *argc, char ***argv) {
    return !argc || !argv;
}

int MPI_Comm_rank(long comm, int *rank) {
    *rank = (int)comm + 1;
    return 0;
}
#else
int main(int argc, char **argv) {
    int rank = 0, failed = MPI_Init(&argc, &argv) || MPI_Comm_rank(41, &rank);
    printf("%d\n", rank);
    return failed;
}
#endif
