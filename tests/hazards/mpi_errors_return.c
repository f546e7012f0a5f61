// Makes invalid calls on a communicator with MPI_ERRORS_RETURN, then with a counting handler.
// Each must return its own error class, call the handler just once, and leave MPI usable.
#include "tests/hazards/mpi_hazard.h"

#include <mpi.h>
#include <stdio.h>

static int handler_calls;

static void count_error(MPI_Comm *comm, int *code, ...) {
    (void)comm, (void)code;
    handler_calls++;
}

static void expect(int code, int wanted, const char *why) {
    int class;
    MPI_Error_class(code, &class);
    require(class == wanted, why);
}

static void make_mistakes(MPI_Comm comm, int size) {
    int value = 0;
    expect(MPI_Send(&value, 1, MPI_INT, size + 5, 0, comm), MPI_ERR_RANK, "not MPI_ERR_RANK");
    expect(MPI_Send(&value, -1, MPI_INT, 0, 0, comm), MPI_ERR_COUNT, "not MPI_ERR_COUNT");
    expect(MPI_Send(&value, 1, MPI_INT, 0, -5, comm), MPI_ERR_TAG, "not MPI_ERR_TAG");
    expect(MPI_Send(&value, 1, MPI_DATATYPE_NULL, 0, 0, comm), MPI_ERR_TYPE, "not MPI_ERR_TYPE");
    expect(MPI_Bcast(&value, 1, MPI_INT, size + 5, comm), MPI_ERR_ROOT, "not MPI_ERR_ROOT");
    burn(0.15);
}

int main(int argc, char **argv) {
    int rank, size, one = 1, total;
    MPI_Comm comm;
    MPI_Errhandler counting;
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm); // Errors outside this copy stay fatal.
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    make_mistakes(comm, size);
    MPI_Comm_create_errhandler(count_error, &counting);
    MPI_Comm_set_errhandler(comm, counting);
    make_mistakes(comm, size);
    require(handler_calls == 5, "the error handler did not run once per mistake");
    MPI_Allreduce(&one, &total, 1, MPI_INT, MPI_SUM, comm);
    require(total == size, "the communicator no longer works");
    MPI_Errhandler_free(&counting);
    MPI_Comm_free(&comm);
    MPI_Finalize();
    if (rank == 0)
        puts("ok");
    return 0;
}
