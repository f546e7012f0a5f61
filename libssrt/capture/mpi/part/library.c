#include "libssrt/capture/mpi/part/library.h"

struct library library;

static bool find_handles(void) {
#ifdef OPEN_MPI
    library.world = library.host.variable("ompi_mpi_comm_world");
    library.self = library.host.variable("ompi_mpi_comm_self");
    library.no_comm = library.host.variable("ompi_mpi_comm_null");
    library.no_request = library.host.variable("ompi_request_null");
    library.complete_request = library.host.variable("ompi_request_empty");
    library.no_op = library.host.variable("ompi_mpi_op_no_op");
    library.no_type = library.host.variable("ompi_mpi_datatype_null");
#else
    library.world = MPI_COMM_WORLD;
    library.self = MPI_COMM_SELF;
    library.no_comm = MPI_COMM_NULL;
    library.no_request = MPI_REQUEST_NULL;
    library.no_op = MPI_NO_OP;
#endif
    return library.world && library.self && library.no_request && library.no_op;
}

bool library_start(const struct mpi_host *host) {
    library.host = *host;
    library.ticks_are_cycles = ssrt_ticks_are_cycles;
    unsigned missing = 0;
#define FIND(name) (library.name = (__typeof__(library.name))host->library_function("PMPI_" #name))
#define REQUIRE(name) missing += !FIND(name);
    LIBRARY_QUERIES(REQUIRE)
    FIND(Group_from_session_pset);
    return !missing && find_handles();
}
