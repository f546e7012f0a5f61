#include "prof/parallel/mpi_link.h"

#include <mpi.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

enum { PIECE_MAX = 1 << 30, EAGER_POLLS = 200, NAP_NS = 100000, PARTING_NS = 200000000 };

static void start(int *rank, int *ranks) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, ranks);
}

/* Unlike MPI_Wait, this gives up the core: the leader works alone at times, and may share its core
 * with the ranks that wait for it. */
static void await(MPI_Request *request) {
    for (int polls = 0, done = 0;; polls += polls < EAGER_POLLS) {
        MPI_Test(request, &done, MPI_STATUS_IGNORE);
        if (done)
            return;
        if (polls < EAGER_POLLS)
            sched_yield();
        else
            nanosleep(&(struct timespec){0, NAP_NS}, NULL);
    }
}

static void all_to_all(const void *out, void *in, int size) {
    MPI_Request request;
    MPI_Ialltoall(out, size, MPI_BYTE, in, size, MPI_BYTE, MPI_COMM_WORLD, &request);
    await(&request);
}

static void transfer(const struct mpi_transfer *transfers, size_t count) {
    size_t pieces = 1, posted = 0;
    for (size_t i = 0; i < count; i++)
        pieces += transfers[i].size / PIECE_MAX + 1;
    MPI_Request *requests = calloc(pieces, sizeof(MPI_Request));
    if (!requests) {
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        return;
    }
    for (const struct mpi_transfer *one = transfers; one < transfers + count; one++) {
        for (size_t at = 0; at < one->size; at += PIECE_MAX) {
            int size = one->size - at < PIECE_MAX ? (int)(one->size - at) : PIECE_MAX;
            MPI_Request *request = &requests[posted++];
            if (one->sends)
                MPI_Isend(one->bytes + at, size, MPI_BYTE, one->peer, 0, MPI_COMM_WORLD, request);
            else
                MPI_Irecv(one->bytes + at, size, MPI_BYTE, one->peer, 0, MPI_COMM_WORLD, request);
        }
    }
    for (size_t i = 0; i < posted; i++)
        await(&requests[i]);
    free(requests);
}

/* MPICH 4.0 over UCX's TCP hangs in MPI_Finalize if one rank begins it while another still polls:
 * the first is answered and stops listening before the second asks. The pause lets every rank leave
 * the barrier first. */
static void stop(void) {
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    await(&request);
#ifdef MPICH_VERSION
    nanosleep(&(struct timespec){0, PARTING_NS}, NULL);
#endif
    MPI_Finalize();
}

__attribute__((visibility("default")))
const struct mpi_link mpi_link = {start, all_to_all, transfer, stop};
