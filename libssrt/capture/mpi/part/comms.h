/* What is known of each communicator and window. Each part is learned when it is first needed, for
 * a call that has succeeded. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_COMMS_H
#define LIBSSRT_CAPTURE_MPI_PART_COMMS_H

#include "libssrt/capture/mpi/part/cache.h"
#include "libssrt/capture/mpi/part/call.h"
#include "libssrt/capture/mpi/part/ranks.h"

enum comm_part { COMM_SHAPE = 1, COMM_PEERS = 2, COMM_NEIGHBOURS = 4 };

/* The processes at the other end of a collective's blocks. */
struct partners {
    int count;
    uint64_t absent; /* a bit for each of the first 64 that is MPI_PROC_NULL */
};

struct comm {
    struct cached head;
    /* COMM_PEERS */
    const struct ranks *peers; /* the remote group of an intercommunicator */
    /* COMM_SHAPE */
    int rank, size;
    bool inter;
    struct partners others; /* its own group, or the remote one */
    /* COMM_NEIGHBOURS */
    struct partners sources, destinations;
};

extern struct handles comms __attribute__((visibility("hidden")));

const struct comm *comm_learn(MPI_Comm handle, enum comm_part part, uint64_t call_start);

/* Never NULL: where nothing can be learned, it has no members. */
SSRT_INLINE const struct comm *comm_of(const struct call *call, MPI_Comm handle,
                                       enum comm_part part) {
    const struct comm *comm = handles_entry(&comms, sizeof *comm, handle_key(handle), false);
    if (SSRT_LIKELY(comm && cached_has(&comm->head, part)))
        return comm;
    return comm_learn(handle, part, call->start);
}

SSRT_INLINE const struct ranks *comm_peers(const struct call *call, MPI_Comm handle) {
    return comm_of(call, handle, COMM_PEERS)->peers;
}

const struct ranks *window_peers(MPI_Win handle, uint64_t call_start);

static inline bool partner_present(struct partners partners, int index) {
    return index >= 64 || !(partners.absent >> index & 1);
}

static inline uint64_t partners_present(struct partners partners) {
    return (uint64_t)(partners.count -
                      (partners.absent ? __builtin_popcountll(partners.absent) : 0));
}

#endif
