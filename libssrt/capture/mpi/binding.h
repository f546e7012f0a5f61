/* Finds the MPI library in use, and decides where each stub leads when it is first called. */
#ifndef LIBSSRT_CAPTURE_MPI_BINDING_H
#define LIBSSRT_CAPTURE_MPI_BINDING_H

#include "libssrt/capture/mpi/part.h"

/* Loads the parts. This happens before main, because a later dlopen would clear the program's
 * dlerror(). If it is never called, every stub leads straight to the library. */
void binding_prepare(unsigned depth, bool traces);

void binding_after_fork(void);

/* Returns the function that a slot's call must go to, and stores it in the slot if it will not
 * change. It preserves errno. */
mpi_function binding_resolve(unsigned slot);

#endif
