/* Gives each communicator, window and file an id on which all its members agree without exchanging
 * a message, and counts the collectives on it. docs/reference/file-format-mpi.md says how an id is
 * computed. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_IDENTITY_H
#define LIBSSRT_CAPTURE_MPI_PART_IDENTITY_H

#include "libssrt/capture/mpi/part/call.h"
#include "libssrt/capture/mpi/part/ranks.h"

/* The id, members and session of a communicator. A new one derives them from its parent, or from
 * the call that creates it. */
struct membership {
    uint64_t id;                        /* 0 if it has no id */
    const struct ranks *local, *remote; /* `remote` is NULL except in an intercommunicator */
    uint32_t session;
};

struct identity {
    struct membership membership;
    uint64_t collectives;
    struct format_mpi_comm *published; /* its entry in the file; reused with the handle */
    size_t room;                       /* how many members fit in `published` */
};

uint64_t identity_mix(uint64_t a, uint64_t b);

/* Returns the id of a communicator that collective number `ordinal` on its parent created. */
uint64_t identity_derived(uint64_t parent, uint64_t ordinal, const struct membership *members);

/* Returns the id of a communicator that no collective on a common parent created. Each member
 * counts how many it has created with this `label` and these members, and the id includes that
 * count. */
uint64_t identity_counted(uint64_t label, const struct membership *members);

/* Sets up the identity of a new handle. `object` says what it is, such as FORMAT_MPI_COMM or
 * FORMAT_MPI_WINDOW. */
void identity_begin(struct identity *identity, const struct call *call,
                    struct membership membership, uint16_t object);
void identity_set_name(const struct identity *identity, const char *name);

/* Counts a collective and returns its ordinal. The communicator must have an id. */
SSRT_INLINE uint64_t identity_enter(struct identity *identity, const struct call *call, int root) {
    uint64_t ordinal = identity->collectives++;
    identity->published->recent[ordinal % FORMAT_MPI_COLLECTIVES] = call_site(call, root);
    __atomic_store_n(&identity->published->collectives, ordinal + 1, __ATOMIC_RELEASE);
    return ordinal;
}

/* Adds the size of its blocks to the collective that was entered last. */
SSRT_INLINE void identity_set_block(const struct identity *identity, uint64_t bytes) {
    size_t at = (identity->collectives - 1) % FORMAT_MPI_COLLECTIVES;
    if (bytes > FORMAT_MPI_BLOCK_MAX)
        return;
    identity->published->block_high[at] = (uint16_t)(bytes / FORMAT_MPI_BLOCK_KNOWN);
    STATE_FENCE();
    identity->published->recent[at].block_low = (uint16_t)(bytes | FORMAT_MPI_BLOCK_KNOWN);
}

#endif
