/* Names each communicator, window and file alike on all its members, without a message, and counts
 * the collectives on it. docs/reference/file-format-mpi.md says what an id is made from. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_IDENTITY_H
#define LIBSSRT_CAPTURE_MPI_PART_IDENTITY_H

#include "libssrt/capture/mpi/part/call.h"
#include "libssrt/capture/mpi/part/ranks.h"

/* What a new one takes from its parent or its maker. */
struct membership {
    uint64_t id;                        /* 0 if it has none */
    const struct ranks *local, *remote; /* `remote` is NULL but for an intercommunicator */
    uint32_t session;
};

struct identity {
    struct membership membership;
    uint64_t collectives;
    struct format_mpi_comm *published; /* kept for the handle's next use */
    size_t room;                       /* for members, in `shown` */
};

uint64_t identity_mix(uint64_t a, uint64_t b);

/* The id of one that has the ordinal on its parent. */
uint64_t identity_derived(uint64_t parent, uint64_t ordinal, const struct membership *members);

/* The id of one that no collective on a common parent made: its members count those that they have
 * made with this `label`. */
uint64_t identity_counted(uint64_t label, const struct membership *members);

/* `object` is FORMAT_MPI_COMM or one of its kin. */
void identity_begin(struct identity *identity, const struct call *call,
                    struct membership membership, uint16_t object);
void identity_set_name(const struct identity *identity, const char *name);

/* For one with an id: counts a collective, and gives its ordinal. */
SSRT_INLINE uint64_t identity_enter(struct identity *identity, const struct call *call, int root) {
    uint64_t ordinal = identity->collectives++;
    identity->published->recent[ordinal % FORMAT_MPI_COLLECTIVES] = call_site(call, root);
    __atomic_store_n(&identity->published->collectives, ordinal + 1, __ATOMIC_RELEASE);
    return ordinal;
}

#endif
