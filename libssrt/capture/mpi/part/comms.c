#include "libssrt/capture/mpi/part/comms.h"

#include <errno.h>

struct handles comms, windows, files;
struct comm comm_unknown = {.peers = &ranks_unknown};

static struct comm *entry_of(struct handles *map, uint64_t key) {
    return handles_entry(map, sizeof(struct comm), key, true);
}

struct membership comm_members(MPI_Comm handle) {
    struct membership membership = {.local = &ranks_unknown};
    int inter = 0;
    MPI_Group group;
    if (library.Comm_group(handle, &group) == MPI_SUCCESS)
        membership.local = ranks_of_group(group);
    library.Comm_test_inter(handle, &inter);
    if (inter)
        membership.remote = library.Comm_remote_group(handle, &group) == MPI_SUCCESS
                                ? ranks_of_group(group)
                                : &ranks_unknown;
    return membership;
}

static const struct ranks *peers_of(struct membership membership) {
    return membership.remote ? membership.remote : membership.local;
}

struct comm *comm_begin(const struct call *call, struct handles *map, uint64_t key,
                        struct membership membership, uint16_t object) {
    struct comm *comm = entry_of(map, key);
    if (!comm)
        return &comm_unknown;
    __atomic_store_n(&comm->head.known, 0, __ATOMIC_RELEASE);
    identity_begin(&comm->identity, call, membership, object);
    comm->peers = peers_of(membership);
    comm->made_ticks = ssrt_ticks();
    cached_learned(&comm->head, COMM_PEERS);
    return comm;
}

void comm_copied(const struct call *call, struct handles *map, uint64_t key,
                 struct membership parent, uint64_t ordinal, uint16_t object) {
    if (!parent.id)
        return;
    parent.id = identity_derived(parent.id, ordinal, &parent);
    comm_begin(call, map, key, parent, object);
}

/* Sets the peers of a handle whose creation the runtime did not see. */
static void set_peers(struct comm *comm, const struct ranks *peers) {
    comm->peers = peers;
    if (!comm_is_current(comm))
        comm->identity.membership = (struct membership){0};
}

/* Other threads may be reading the entry, so the learn_ functions store only final values in it. */
static void learn_shape(struct comm *comm, MPI_Comm handle) {
    int inter = 0, rank = 0, size = 0, others = 0;
    library.Comm_test_inter(handle, &inter);
    library.Comm_rank(handle, &rank);
    library.Comm_size(handle, &size);
    (inter ? library.Comm_remote_size : library.Comm_size)(handle, &others);
    comm->inter = inter;
    comm->rank = rank;
    comm->size = size;
    comm->others = (struct partners){others, 0};
}

static struct partners grid_neighbours(MPI_Comm handle) {
    int dimensions = 0;
    library.Cartdim_get(handle, &dimensions);
    struct partners partners = {2 * dimensions, 0};
    for (int i = 0; i < dimensions && i < 32; i++) {
        int below, above;
        library.Cart_shift(handle, i, 1, &below, &above);
        partners.absent |= (uint64_t)((below == MPI_PROC_NULL) | (above == MPI_PROC_NULL) << 1)
                           << 2 * i;
    }
    return partners;
}

static void learn_neighbours(struct comm *comm, MPI_Comm handle) {
    int topology = MPI_UNDEFINED, rank, weighted;
    struct partners sources = {0}, destinations = {0};
    library.Topo_test(handle, &topology);
    if (topology == MPI_CART) {
        sources = destinations = grid_neighbours(handle);
    } else if (topology == MPI_GRAPH) {
        library.Comm_rank(handle, &rank);
        library.Graph_neighbors_count(handle, rank, &sources.count);
        destinations = sources;
    } else if (topology == MPI_DIST_GRAPH) {
        library.Dist_graph_neighbors_count(handle, &sources.count, &destinations.count, &weighted);
    }
    comm->sources = sources;
    comm->destinations = destinations;
}

const struct comm *comm_learn(MPI_Comm handle, enum comm_part part, uint64_t call_start) {
    struct comm *comm = entry_of(&comms, handle_key(handle));
    if (!comm)
        return &comm_unknown;
    if (cached_freed_since(&comm->head, call_start))
        return comm->head.known_when_freed & part ? comm : &comm_unknown;
    int saved_errno = errno;
    if (part == COMM_SHAPE)
        learn_shape(comm, handle);
    else if (part == COMM_PEERS)
        set_peers(comm, peers_of(comm_members(handle)));
    else
        learn_neighbours(comm, handle);
    cached_learned(&comm->head, part);
    errno = saved_errno;
    return comm;
}

const struct ranks *window_peers(MPI_Win handle, uint64_t call_start) {
    struct comm *window = entry_of(&windows, handle_key(handle));
    if (window && cached_has(&window->head, COMM_PEERS))
        return window->peers;
    if (!window || cached_freed_since(&window->head, call_start))
        return &ranks_unknown;
    int saved_errno = errno;
    MPI_Group group;
    int result = library.Win_get_group(handle, &group);
    set_peers(window, result == MPI_SUCCESS ? ranks_of_group(group) : &ranks_unknown);
    cached_learned(&window->head, COMM_PEERS);
    errno = saved_errno;
    return window->peers;
}
