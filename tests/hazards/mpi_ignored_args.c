// Passes null types, null arrays and nonsense counts wherever MPI says an argument is ignored:
// beside MPI_IN_PLACE and on ranks other than the root. The collectives must give right results.
#include "tests/hazards/mpi_hazard.h"

#include <mpi.h>
#include <stdio.h>

enum { JUNK = -12345, MAX_RANKS = 64 };

int main(int argc, char **argv) {
    int rank, size, all[MAX_RANKS], ones[MAX_RANKS], places[MAX_RANKS];
    MPI_Init(&argc, &argv);
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Datatype none = MPI_DATATYPE_NULL;
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &size);
    require(size <= MAX_RANKS, "too many ranks");
    for (int i = 0; i < size; i++)
        ones[i] = 1, places[i] = i;
    for (int round = 0; round < 10; round++) {
        int root = round % size, mine = all[rank] = rank + round;
        burn(0.03);
        MPI_Allgather(MPI_IN_PLACE, JUNK, none, all, 1, MPI_INT, world);
        MPI_Allgatherv(MPI_IN_PLACE, JUNK, none, all, ones, places, MPI_INT, world);
        if (rank == root) {
            MPI_Gather(MPI_IN_PLACE, JUNK, none, all, 1, MPI_INT, root, world);
            MPI_Gatherv(MPI_IN_PLACE, JUNK, none, all, ones, places, MPI_INT, root, world);
            MPI_Scatter(all, 1, MPI_INT, MPI_IN_PLACE, JUNK, none, root, world);
            MPI_Scatterv(all, ones, places, MPI_INT, MPI_IN_PLACE, JUNK, none, root, world);
        } else {
            MPI_Gather(&mine, 1, MPI_INT, NULL, JUNK, none, root, world);
            MPI_Gatherv(&mine, 1, MPI_INT, NULL, NULL, NULL, none, root, world);
            MPI_Scatter(NULL, JUNK, none, &mine, 1, MPI_INT, root, world);
            MPI_Scatterv(NULL, NULL, NULL, none, &mine, 1, MPI_INT, root, world);
        }
        require(mine == rank + round, "scatter gave a wrong value");
        MPI_Alltoall(MPI_IN_PLACE, JUNK, none, all, 1, MPI_INT, world);
        for (int i = 0; i < size; i++)
            require(all[i] == rank + round, "alltoall gave a wrong value");
        MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, none, all, ones, places, MPI_INT, world);
        for (int i = 0; i < size; i++)
            require(all[i] == i + round, "alltoallv gave a wrong value");
        MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_INT, MPI_MAX, world);
        require(mine == size - 1 + round, "allreduce gave a wrong value");
    }
    MPI_Finalize();
    if (rank == 0)
        puts("ok");
    return 0;
}
