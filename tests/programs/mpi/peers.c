/* Rank R sends 100 * (R + 1) bytes to the next rank of the world in each of four ways: through a
 * shuffled communicator, through its reused handle, through an intercommunicator (rank 0 only, to
 * rank 1), and into a window. */
#include <mpi.h>
#include <stddef.h>

static char out[1024], in[1024];

static int find(MPI_Comm comm, int world_rank) {
    MPI_Group world, group;
    int found;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Comm_group(comm, &group);
    MPI_Group_translate_ranks(world, 1, &world_rank, group, &found);
    MPI_Group_free(&world);
    MPI_Group_free(&group);
    return found;
}

int main(void) {
    int rank, size;
    MPI_Comm comm, inter;
    MPI_Win window;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int next = (rank + 1) % size, bytes = 100 * (rank + 1);
    for (int round = 0; round < 2; round++) {
        MPI_Comm_split(MPI_COMM_WORLD, 0, round ? rank : next, &comm);
        MPI_Sendrecv(out, bytes, MPI_CHAR, find(comm, next), 0, in, sizeof in, MPI_CHAR,
                     MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE);
        if (round == 0) {
            char *memory;
            MPI_Win_allocate(sizeof in, 1, MPI_INFO_NULL, comm, &memory, &window);
            MPI_Win_fence(0, window);
            MPI_Put(out, bytes, MPI_CHAR, find(comm, next), 0, bytes, MPI_CHAR, window);
            MPI_Win_fence(0, window);
            MPI_Win_free(&window);
        }
        MPI_Comm_free(&comm);
    }
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, rank, &comm);
    MPI_Intercomm_create(comm, 0, MPI_COMM_WORLD, rank == 0, 0, &inter);
    if (rank == 0)
        MPI_Send(out, bytes, MPI_CHAR, 0, 0, inter);
    else if (rank == 1)
        MPI_Recv(in, sizeof in, MPI_CHAR, 0, 0, inter, MPI_STATUS_IGNORE);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&comm);
    return MPI_Finalize();
}
