/* Caches what is known about each communicator, window and file. The call that creates one sets its
 * identity and its peers. Everything else is asked of the library when it is first needed, after a
 * call has succeeded. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_COMMS_H
#define LIBSSRT_CAPTURE_MPI_PART_COMMS_H

#include "libssrt/capture/mpi/part/cache.h"
#include "libssrt/capture/mpi/part/identity.h"

enum comm_part { COMM_SHAPE = 1, COMM_PEERS = 2, COMM_NEIGHBOURS = 4 };

/* The processes that a rank exchanges blocks with in a collective. */
struct partners {
    int count;
    uint64_t absent; /* a bit for each of the first 64 partners that is MPI_PROC_NULL */
};

struct comm {
    struct cached head;
    /* Valid with COMM_PEERS: */
    const struct ranks *peers; /* for an intercommunicator, the remote group */
    struct identity identity;
    uint64_t made_ticks;
    /* Valid with COMM_SHAPE: */
    int rank, size;
    bool inter;
    struct partners others; /* its own group, or an intercommunicator's remote group */
    /* Valid with COMM_NEIGHBOURS: */
    struct partners sources, destinations;
};

#pragma GCC visibility push(hidden)
extern struct handles comms, windows, files;

/* Stands for a communicator that is not known. It has no id and no members, and is never
 * written. */
extern struct comm comm_unknown;
#pragma GCC visibility pop

/* Asks the library for the groups of a new communicator. */
struct membership comm_members(MPI_Comm handle);

/* Sets up the entry of a handle, after the call that created it. It never returns NULL. */
struct comm *comm_begin(const struct call *call, struct handles *map, uint64_t key,
                        struct membership membership, uint16_t object);

/* Does the same for a handle with the same members as its parent. `ordinal` is the number of the
 * collective on the parent that created it. */
void comm_copied(const struct call *call, struct handles *map, uint64_t key,
                 struct membership parent, uint64_t ordinal, uint16_t object);

/* Whether the entry describes the handle's current use, rather than one that was freed. A handle
 * that is being freed still counts, because callbacks may use it. */
static inline bool comm_is_current(const struct comm *comm) {
    return !cached_freed_since(&comm->head, comm->made_ticks) ||
           __atomic_load_n(&comm->head.freeing, __ATOMIC_ACQUIRE);
}

/* Returns the cached peers and identity without asking the library, so it is safe before a call,
 * when the handle may be invalid. It never returns NULL. */
SSRT_INLINE struct comm *comm_known_with(struct handles *map, void **hint, uint64_t key) {
    struct comm *comm = handles_find(map, hint, sizeof *comm, key);
    if (SSRT_LIKELY(comm && cached_has(&comm->head, COMM_PEERS)))
        return comm;
    return comm && comm->identity.membership.id && comm_is_current(comm) ? comm : &comm_unknown;
}

SSRT_INLINE struct comm *comm_known(struct handles *map, uint64_t key) {
    return comm_known_with(map, NULL, key);
}

#define COMM_KNOWN(handle) comm_known(&comms, handle_key(handle))

__attribute__((cold)) const struct comm *comm_learn(MPI_Comm handle, enum comm_part part,
                                                    uint64_t call_start);

/* Returns the entry with `part` filled in, asking the library if necessary. It never returns NULL:
 * if nothing can be learned, the result has no members. */
SSRT_INLINE const struct comm *comm_of(const struct call *call, MPI_Comm handle,
                                       enum comm_part part) {
    const struct comm *comm =
        handles_find(&comms, CALL_HINT(call, comm), sizeof *comm, handle_key(handle));
    if (SSRT_LIKELY(comm && cached_has(&comm->head, part)))
        return comm;
    return comm_learn(handle, part, call->start);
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
