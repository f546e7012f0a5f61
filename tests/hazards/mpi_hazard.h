/* Shared by the MPI hazard programs; see hazard.h. */
#ifndef TESTS_MPI_HAZARD_H
#define TESTS_MPI_HAZARD_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static inline void require(int holds, const char *why) {
    if (!holds) {
        puts(why);
        fflush(stdout);
        MPI_Abort(MPI_COMM_WORLD, 1);
        exit(1);
    }
}

static inline void burn(double seconds) {
    for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end;)
        for (volatile int i = 0; i < 20000; i++) {
        }
}

#endif
