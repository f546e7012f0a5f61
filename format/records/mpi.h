/* Defines the records of the MPI module, types 32 to 47, in the notation of records.h. */
#ifndef FORMAT_RECORDS_MPI_H
#define FORMAT_RECORDS_MPI_H

// clang-format off

/* Stream 0: the MPI library in use, as it names itself. */
#define FORMAT_FIELDS_mpi_library(N, V, T, U, B) T(family) T(version)

/* Stream 0: the name of the call that has this number in this file. It is written before the first
 * row that uses the number. */
#define FORMAT_FIELDS_mpi_call(N, V, T, U, B) N(number) T(name)

/* A thread's stream: one way in which a call site was reached. `site` is the one-frame stack that
 * rows use, and `stack` has the same frame with its callers. The more often a pair was seen, the
 * more records it has. */
#define FORMAT_FIELDS_mpi_callers(N, V, T, U, B) N(site) N(stack)

#define FORMAT_RECORDS_MPI(X)                                                                      \
    X(32, MPI_LIBRARY, mpi_library)                                                                \
    X(33, MPI_CALL, mpi_call)                                                                      \
    X(34, MPI_CALLERS, mpi_callers)

// clang-format on

#endif
