/* Wraps every call that has no typed wrapper. It needs only the call's number of arguments. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_WRAPPERS_GENERIC_H
#define LIBSSRT_CAPTURE_MPI_PART_WRAPPERS_GENERIC_H

#include "libssrt/capture/mpi/part.h"

uintptr_t generic_call(enum call_id id, mpi_function target,
                       const struct arch_arguments *arguments);

#endif
