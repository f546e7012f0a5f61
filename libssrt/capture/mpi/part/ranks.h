/* Translates the ranks of a group into ranks in MPI_COMM_WORLD. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_RANKS_H
#define LIBSSRT_CAPTURE_MPI_PART_RANKS_H

#include "libssrt/capture/mpi/part/library.h"
#include "libssrt/sdk/recorder.h"

/* The members of a group, as ranks in MPI_COMM_WORLD. Groups with the same members share one of
 * these. It is never changed or freed, so a request can keep it after its communicator is gone. */
struct ranks {
    int size;
    int first, stride;
    const int *list;      /* NULL if `first` and `stride` describe all the members */
    uint64_t hash;        /* of the members, in their order */
    unsigned as_in_world; /* `size` if each member has the same rank in MPI_COMM_WORLD, or else 0 */
};

/* Stands for a group whose members are unknown. */
extern const struct ranks ranks_unknown __attribute__((visibility("hidden")));

/* Returns the members of the group, and frees the group. It never returns NULL. */
const struct ranks *ranks_of_group(MPI_Group group);

/* These track the open sessions. In a program without MPI_Init, any of them provides the group of
 * all processes. */
void ranks_session_opened(MPI_Session session);
void ranks_session_closing(MPI_Session session);

/* Gets this process's rank and the job's size. Returns false if MPI has not started. */
bool ranks_own(int *rank, int *size);

/* Translates one rank. MPI_ANY_SOURCE becomes FORMAT_MPI_ANY, and MPI_PROC_NULL becomes
 * FORMAT_MPI_NULL. A process outside MPI_COMM_WORLD, such as a spawned one, becomes
 * FORMAT_MPI_UNKNOWN. */
SSRT_INLINE int ranks_in_world(const struct ranks *ranks, int rank) {
    if (SSRT_LIKELY((unsigned)rank < ranks->as_in_world))
        return rank;
    if (SSRT_LIKELY((unsigned)rank < (unsigned)ranks->size))
        return ranks->list ? ranks->list[rank] : ranks->first + rank * ranks->stride;
    return rank == MPI_ANY_SOURCE  ? FORMAT_MPI_ANY
           : rank == MPI_PROC_NULL ? FORMAT_MPI_NULL
                                   : FORMAT_MPI_UNKNOWN;
}

#endif
