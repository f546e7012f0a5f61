/* A PMPI layer, for a program or a library of its own. It makes a call of its own too. */
#include <mpi.h>
#include <stdio.h>

static int reductions, controls;

int MPI_Allreduce(const void *out, void *in, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
    int result = PMPI_Allreduce(out, in, count, type, op, comm), size;
    PMPI_Comm_size(comm, &size);
    reductions++;
    return result;
}

int MPI_Pcontrol(int level, ...) {
    controls++;
    return PMPI_Pcontrol(level);
}

int MPI_Finalize(void) {
    printf("the tool saw %d and %d\n", reductions, controls);
    return PMPI_Finalize();
}
