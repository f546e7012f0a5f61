/* Finds and loads the MPI library that belongs to the launcher of prof -parallel. */
#ifndef PROF_PARALLEL_LIBRARY_H
#define PROF_PARALLEL_LIBRARY_H

#include "common/error.h"
#include "prof/parallel/mpi_link.h"

/* Returns the operations for that library, or NULL on failure. They stay loaded. */
const struct mpi_link *library_link(struct error *error);

#endif
