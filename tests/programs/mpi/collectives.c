/* Every collective, blocking and not, on two or more ranks. Rank R's own block has R + 1 ints where
 * blocks may differ. */
#include "expect.h"

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)

enum { MOST = 8, JUNK = -12345 };
static int out[256], in[256], counts[MOST], mine[MOST], places[MOST], byte_places[MOST];
static MPI_Datatype ints[MOST];
static MPI_Request request;

#define BOTH(sent, received, name, immediate, ...)                                                 \
    (MOVE(sent, received, name, __VA_ARGS__),                                                      \
     MOVE(sent, received, immediate, __VA_ARGS__, &request),                                       \
     CALL(Wait, &request, MPI_STATUS_IGNORE))

static void within_a_group(MPI_Comm comm) {
    int root = rank == 1, own = 4 * (rank + 1), all = 2 * size * (size + 1);
    phase("group");
    BOTH(0, 0, Barrier, Ibarrier, comm);
    BOTH(root * 12, !root * 12, Bcast, Ibcast, in, 3, MPI_INT, 1, comm);
    BOTH(8, root * 8 * size, Gather, Igather, out, 2, MPI_INT, in, 2, MPI_INT, 1, comm);
    BOTH(own, root * all, Gatherv, Igatherv, out, rank + 1, MPI_INT, in, counts, places, MPI_INT, 1,
         comm);
    BOTH(root * 8 * size, 8, Scatter, Iscatter, out, 2, MPI_INT, in, 2, MPI_INT, 1, comm);
    BOTH(root * all, own, Scatterv, Iscatterv, out, counts, places, MPI_INT, in, rank + 1, MPI_INT,
         1, comm);
    BOTH(8, 8 * size, Allgather, Iallgather, out, 2, MPI_INT, in, 2, MPI_INT, comm);
    BOTH(own, all, Allgatherv, Iallgatherv, out, rank + 1, MPI_INT, in, counts, places, MPI_INT,
         comm);
    BOTH(8 * size, 8 * size, Alltoall, Ialltoall, out, 2, MPI_INT, in, 2, MPI_INT, comm);
    BOTH(own * size, all, Alltoallv, Ialltoallv, out, mine, places, MPI_INT, in, counts, places,
         MPI_INT, comm);
    BOTH(own * size, all, Alltoallw, Ialltoallw, out, mine, byte_places, ints, in, counts,
         byte_places, ints, comm);
    BOTH(20, root * 20, Reduce, Ireduce, out, in, 5, MPI_INT, MPI_SUM, 1, comm);
    BOTH(20, 20, Allreduce, Iallreduce, out, in, 5, MPI_INT, MPI_SUM, comm);
    BOTH(20, 20, Scan, Iscan, out, in, 5, MPI_INT, MPI_SUM, comm);
    BOTH(20, rank ? 20 : 0, Exscan, Iexscan, out, in, 5, MPI_INT, MPI_SUM, comm);
    BOTH(all, own, Reduce_scatter, Ireduce_scatter, out, in, counts, MPI_INT, MPI_SUM, comm);
    BOTH(8 * size, 8, Reduce_scatter_block, Ireduce_scatter_block, out, in, 2, MPI_INT, MPI_SUM,
         comm);
    MOVE(20, 0, Iallreduce, out, in, 5, MPI_INT, MPI_SUM, comm, &request);
    phase("later");
    CALL(Wait, &request, MPI_STATUS_IGNORE);
    ARRIVED(20, Iallreduce);
    BOTH(20, 20, Allreduce, Iallreduce, out, in, 5, MPI_INT, MPI_SUM, MPI_COMM_SELF);
}

static void in_place(MPI_Comm comm) {
    MPI_Datatype none = MPI_DATATYPE_NULL;
    int own = 4 * (rank + 1), all = 2 * size * (size + 1);
    phase("in_place");
    MOVE(8, 8 * size, Allgather, MPI_IN_PLACE, JUNK, none, in, 2, MPI_INT, comm);
    MOVE(own, all, Allgatherv, MPI_IN_PLACE, JUNK, none, in, counts, places, MPI_INT, comm);
    MOVE(8 * size, 8 * size, Alltoall, MPI_IN_PLACE, JUNK, none, in, 2, MPI_INT, comm);
    MOVE(20, 20, Allreduce, MPI_IN_PLACE, in, 5, MPI_INT, MPI_SUM, comm);
    if (rank == 1) {
        MOVE(own, all, Gatherv, MPI_IN_PLACE, JUNK, none, in, counts, places, MPI_INT, 1, comm);
        MOVE(8 * size, 8, Scatter, out, 2, MPI_INT, MPI_IN_PLACE, JUNK, none, 1, comm);
    } else {
        MOVE(own, 0, Gatherv, out, rank + 1, MPI_INT, NULL, NULL, NULL, none, 1, comm);
        MOVE(0, 8, Scatter, NULL, JUNK, none, in, 2, MPI_INT, 1, comm);
    }
}

static void neighbours(void) {
    int open = 0, twos[] = {2, 2}, present = (rank > 0) + (rank < size - 1), bytes = 8 * present;
    MPI_Aint wide_places[] = {0, 64};
    MPI_Comm line, star;
    phase("neighbours");
    CALL(Cart_create, MPI_COMM_WORLD, 1, &size, &open, 0, &line);
    BOTH(8, bytes, Neighbor_allgather, Ineighbor_allgather, out, 2, MPI_INT, in, 2, MPI_INT, line);
    BOTH(8, bytes, Neighbor_allgatherv, Ineighbor_allgatherv, out, 2, MPI_INT, in, twos, places,
         MPI_INT, line);
    BOTH(bytes, bytes, Neighbor_alltoall, Ineighbor_alltoall, out, 2, MPI_INT, in, 2, MPI_INT,
         line);
    BOTH(bytes, bytes, Neighbor_alltoallv, Ineighbor_alltoallv, out, twos, places, MPI_INT, in,
         twos, places, MPI_INT, line);
    BOTH(bytes, bytes, Neighbor_alltoallw, Ineighbor_alltoallw, out, twos, wide_places, ints, in,
         twos, wide_places, ints, line);
    CALL(Comm_free, &line);

    int centre = 0; /* the counts are also the ranks from 1 on */
    CALL(Dist_graph_create_adjacent, MPI_COMM_WORLD, rank > 0, &centre, counts, rank ? 0 : size - 1,
         counts, counts, MPI_INFO_NULL, 0, &star);
    MOVE(rank ? 0 : 8 * (size - 1), rank ? 8 : 0, Neighbor_alltoall, out, 2, MPI_INT, in, 2,
         MPI_INT, star);
    CALL(Comm_free, &star);
}

/* The last rank is one group, and the others the second, whose first rank is the root. */
static void between_groups(void) {
    int alone = rank == size - 1, remote = alone ? size - 1 : 1, is_root = rank == 0;
    int root = alone ? 0 : is_root ? MPI_ROOT : MPI_PROC_NULL;
    MPI_Comm half, inter;
    phase("between_groups");
    CALL(Comm_split, MPI_COMM_WORLD, alone, rank, &half);
    CALL(Intercomm_create, half, 0, MPI_COMM_WORLD, alone ? 0 : size - 1, 7, &inter);
    BOTH(is_root * 12, alone * 12, Bcast, Ibcast, in, 3, MPI_INT, root, inter);
    MOVE(alone * 8, is_root * 8, Gather, out, 2, MPI_INT, in, 2, MPI_INT, root, inter);
    MOVE(is_root * 8, alone * 8, Scatter, out, 2, MPI_INT, in, 2, MPI_INT, root, inter);
    MOVE(alone * 20, is_root * 20, Reduce, out, in, 5, MPI_INT, MPI_SUM, root, inter);
    MOVE(8, 8 * remote, Allgather, out, 2, MPI_INT, in, 2, MPI_INT, inter);
    MOVE(8 * remote, 8 * remote, Alltoall, out, 2, MPI_INT, in, 2, MPI_INT, inter);
    CALL(Comm_free, &inter);
    CALL(Comm_free, &half);
}

int main(void) {
    start(MPI_THREAD_SINGLE);
    REQUIRE(size >= 2 && size <= MOST);
    for (int i = 0; i < MOST; i++) {
        counts[i] = i + 1;
        mine[i] = rank + 1;
        places[i] = 16 * i;
        byte_places[i] = 64 * i;
        ints[i] = MPI_INT;
    }
    within_a_group(MPI_COMM_WORLD);
    in_place(MPI_COMM_WORLD);
    neighbours();
    between_groups();
    return finish();
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
