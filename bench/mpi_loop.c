/* Prints the nanoseconds per call of a one-rank loop of Irecv, Send and Wait. With CLOCKED it reads
 * the clock around each call, which is the least that any tool must do. */
#include "libssrt/sdk/arch/cpu.h"

#include <mpi.h>
#include <stdio.h>

#ifndef ROUNDS
#define ROUNDS 300000
#endif

enum { WARM_UP = 10000 };

#ifdef CLOCKED
static volatile uint64_t ticks;
#define TIMED(call) (ticks -= arch_cycles(), call, ticks += arch_cycles())
#else
#define TIMED(call) call
#endif

static void loop(int rounds) {
    int out = 0, in;
    for (int i = 0; i < rounds; i++) {
        MPI_Request request;
        TIMED(MPI_Irecv(&in, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request));
        TIMED(MPI_Send(&out, 1, MPI_INT, 0, 0, MPI_COMM_WORLD));
        TIMED(MPI_Wait(&request, MPI_STATUS_IGNORE));
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    loop(WARM_UP);
    double start = MPI_Wtime();
    loop(ROUNDS);
    printf("figure %.2f\n", (MPI_Wtime() - start) * 1e9 / (3.0 * ROUNDS));
    printf("calls %d\n", 3 * (WARM_UP + ROUNDS));
    return MPI_Finalize();
}
