/* What prof needs of MPI. It is a shared object of its own, built for each family of libraries and
 * loaded only by -parallel, so that prof itself needs no MPI. A failure ends the job, as MPI's
 * default has it. */
#ifndef PROF_PARALLEL_MPI_LINK_H
#define PROF_PARALLEL_MPI_LINK_H

#include <stdbool.h>
#include <stddef.h>

#define CREW_LINK_SYMBOL "crew_link"

/* Transfers between two ranks pair up in their order. */
struct crew_transfer {
    char *bytes;
    size_t size;
    int peer;
    bool sends;
};

struct crew_link {
    void (*start)(int *rank, int *ranks);
    /* Each rank gets `size` bytes from each. */
    void (*swap)(const void *out, void *in, int size);
    void (*transfer)(const struct crew_transfer *transfers, size_t count);
    void (*stop)(void);
};

#endif
