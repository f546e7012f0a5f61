/* Turns the ranks of a group into ranks in MPI_COMM_WORLD. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_RANKS_H
#define LIBSSRT_CAPTURE_MPI_PART_RANKS_H

#include "libssrt/capture/mpi/part/library.h"
#include "libssrt/sdk/recorder.h"

/* Groups with the same members share one. It is never changed or freed, so a request can keep it
 * after its communicator is gone. */
struct ranks {
    int size;
    int first, stride;
    const int *list; /* NULL where `first` and `stride` say it all */
    uint64_t hash;   /* of the members, in their order */
};

/* Every peer of this one is unknown. */
extern const struct ranks ranks_unknown __attribute__((visibility("hidden")));

/* Frees the group. Never NULL. */
const struct ranks *ranks_of_group(MPI_Group group);

/* Without MPI_Init, the world is that of any live session. */
void ranks_session_opened(MPI_Session session);
void ranks_session_closing(MPI_Session session);

/* This process's place in the world; false if there is none yet. */
bool ranks_own(int *rank, int *size);

/* Also takes MPI_ANY_SOURCE and MPI_PROC_NULL, and gives FORMAT_MPI_ANY and FORMAT_MPI_NULL.
 * FORMAT_MPI_UNKNOWN for a process of another world, such as a spawned one. */
SSRT_INLINE int ranks_in_world(const struct ranks *ranks, int rank) {
    if (SSRT_LIKELY((unsigned)rank < (unsigned)ranks->size))
        return ranks->list ? ranks->list[rank] : ranks->first + rank * ranks->stride;
    return rank == MPI_ANY_SOURCE  ? FORMAT_MPI_ANY
           : rank == MPI_PROC_NULL ? FORMAT_MPI_NULL
                                   : FORMAT_MPI_UNKNOWN;
}

#endif
