/* Steers the experiment with MPI_Pcontrol alone. Between points 1 and 2 it makes 3 reductions of 4
 * bytes that count, from two callers of one helper, and 5 while suspended. */
#include <mpi.h>
#include <stdio.h>

static int total;

__attribute__((noinline)) static void reduce(void) {
    int one = 1, sum;
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); // the reduction
    total += sum;
}

__attribute__((noinline)) static void first_caller(void) {
    reduce();
    total++;
}

__attribute__((noinline)) static void second_caller(void) {
    reduce();
    reduce();
    total++;
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Pcontrol(2);
    first_caller();
    MPI_Pcontrol(0);
    for (int i = 0; i < 5; i++)
        reduce();
    MPI_Pcontrol(1);
    second_caller();
    MPI_Pcontrol(2);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    printf("%d\n", total);
    return 0;
}
