/* The part of mpi.c that libssrt itself uses; module.h has the rest. */
#ifndef LIBSSRT_LIFECYCLE_MPI_H
#define LIBSSRT_LIFECYCLE_MPI_H

#include <stdbool.h>

/* Whether a dlclose from that address is MPI's or the runtime's. Not for signal handlers. */
bool mpi_owns_dlclose(const void *caller);

#endif
