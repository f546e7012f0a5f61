#include "libssrt/capture/mpi/part/comms.h"

#include "libssrt/capture/mpi/part/wrapper.h"

#include <errno.h>

struct window {
    struct cached head;
    const struct ranks *peers;
};

struct handles comms;
static struct handles windows;

static struct comm *comm_entry(MPI_Comm handle) {
    return handles_entry(&comms, sizeof(struct comm), handle_key(handle), true);
}

static struct window *window_entry(MPI_Win handle) {
    return handles_entry(&windows, sizeof(struct window), handle_key(handle), true);
}

/* Other threads may be reading the entry, so each of these stores only final values. */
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

static void learn_peers(struct comm *comm, MPI_Comm handle) {
    int inter = 0;
    MPI_Group group;
    library.Comm_test_inter(handle, &inter);
    int result = (inter ? library.Comm_remote_group : library.Comm_group)(handle, &group);
    comm->peers = result == MPI_SUCCESS ? ranks_of_group(group) : &ranks_unknown;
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
    static const struct comm unknown = {.peers = &ranks_unknown};
    struct comm *comm = comm_entry(handle);
    if (!comm)
        return &unknown;
    if (cached_freed_since(&comm->head, call_start))
        return comm->head.known_when_freed & part ? comm : &unknown;
    int saved_errno = errno;
    if (part == COMM_SHAPE)
        learn_shape(comm, handle);
    else if (part == COMM_PEERS)
        learn_peers(comm, handle);
    else
        learn_neighbours(comm, handle);
    cached_learned(&comm->head, part);
    errno = saved_errno;
    return comm;
}

const struct ranks *window_peers(MPI_Win handle, uint64_t call_start) {
    struct window *window = window_entry(handle);
    if (window && cached_has(&window->head, COMM_PEERS))
        return window->peers;
    if (!window || cached_freed_since(&window->head, call_start))
        return &ranks_unknown;
    int saved_errno = errno;
    MPI_Group group;
    int result = library.Win_get_group(handle, &group);
    window->peers = result == MPI_SUCCESS ? ranks_of_group(group) : &ranks_unknown;
    cached_learned(&window->head, COMM_PEERS);
    errno = saved_errno;
    return window->peers;
}

WRAP_FREE(Comm_free, MPI_Comm, comm_entry(*handle))
WRAP_FREE(Comm_disconnect, MPI_Comm, comm_entry(*handle))
WRAP_FREE(Win_free, MPI_Win, window_entry(*handle))
