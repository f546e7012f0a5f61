/* The wrapper of every call that has no typed one. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_BLIND_H
#define LIBSSRT_CAPTURE_MPI_PART_BLIND_H

#include "libssrt/capture/mpi/part.h"

uintptr_t blind_call(enum call_id id, mpi_function target, const struct arch_arguments *arguments);

#endif
