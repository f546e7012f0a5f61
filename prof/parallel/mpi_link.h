/* The few MPI operations that prof -parallel needs. They are in a shared object of their own, which
 * is built for each family of MPI libraries and loaded on demand, so that prof itself needs no MPI.
 * An MPI error ends the job, which is MPI's default. */
#ifndef PROF_PARALLEL_MPI_LINK_H
#define PROF_PARALLEL_MPI_LINK_H

#include <stdbool.h>
#include <stddef.h>

#define LINK_SYMBOL "mpi_link"

/* A send or a receive. Between two ranks, the Nth send goes to the Nth receive. */
struct mpi_transfer {
    char *bytes;
    size_t size;
    int peer;
    bool sends;
};

struct mpi_link {
    void (*start)(int *rank, int *ranks);
    /* Every rank sends `size` bytes to every rank. */
    void (*all_to_all)(const void *out, void *in, int size);
    /* Starts all the transfers and waits for them. */
    void (*transfer)(const struct mpi_transfer *transfers, size_t count);
    void (*stop)(void);
};

#endif
