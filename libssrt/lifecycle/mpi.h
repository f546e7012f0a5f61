/* Tells MPI's dlclose calls from the program's. sdk/module.h declares the rest of mpi.c. */
#ifndef LIBSSRT_LIFECYCLE_MPI_H
#define LIBSSRT_LIFECYCLE_MPI_H

#include <stdbool.h>

/* Whether a dlclose called from that address belongs to MPI or to the runtime. Not for signal
 * handlers. */
bool mpi_owns_dlclose(const void *caller);

#endif
