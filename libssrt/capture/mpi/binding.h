/* Finds the MPI library in use, and decides where each stub leads, on its first use. */
#ifndef LIBSSRT_CAPTURE_MPI_BINDING_H
#define LIBSSRT_CAPTURE_MPI_BINDING_H

#include "libssrt/capture/mpi/part.h"

/* Loads the parts, before main: later, dlopen would clear the program's dlerror(). Without this
 * call every stub leads straight to the library. */
void binding_prepare(unsigned depth, bool traces);

void binding_after_fork(void);

/* Gives the function that a slot's call must go to, and keeps it in the slot if it will not change.
 * It keeps errno. */
mpi_function binding_resolve(unsigned slot);

#endif
