/* Sessions, large counts, persistent collectives and partitions, on two ranks. */
#include "expect.h"

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)

int main(void) {
#ifdef MPI_SESSION_NULL
    static int out[64], in[64];
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Request request;
#ifdef OPEN_MPI
    MPI_Init(NULL, NULL); /* its partitions crash without MPI_COMM_WORLD */
#endif
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Group_rank(group, &rank);
    expectations = fopen(rank ? "expected.1" : "expected.0", "w");
    phase("session");
    CALL(Comm_create_from_group, group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
#if MPI_VERSION >= 4
    MOVE(12, 12, Sendrecv_c, out, 3, MPI_INT, 1 - rank, 0, in, 9, MPI_INT, 1 - rank, 0, comm,
         MPI_STATUS_IGNORE);
    MOVE(8, 16, Allgatherv_c, out, 2, MPI_INT, in, (MPI_Count[]){2, 2}, (MPI_Aint[]){0, 2}, MPI_INT,
         comm);
#endif
#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
    /* These leave the request, and its bytes count once. */
    int index, done = 0;
    MOVE(0, 8, Irecv, in, 9, MPI_INT, 1 - rank, 1, comm, &request);
    MOVE(8, 0, Ssend, out, 2, MPI_INT, 1 - rank, 1, comm);
    while (!done)
        CALL(Request_get_status_any, 1, &request, &index, &done, MPI_STATUS_IGNORE);
    CALL(Request_get_status_some, 1, &request, &done, &index, MPI_STATUSES_IGNORE);
    CALL(Request_get_status_all, 1, &request, &done, MPI_STATUSES_IGNORE);
    CALL(Wait, &request, MPI_STATUS_IGNORE);
#endif
    CALL(Allreduce_init, out, in, 5, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL, &request);
    for (int i = 0; i < 3; i++) {
        MOVE(20, 20, Start, &request);
        CALL(Wait, &request, MPI_STATUS_IGNORE);
    }
    CALL(Request_free, &request);
    phase("partitions");
    if (rank == 0) {
        CALL(Psend_init, out, 4, 2, MPI_INT, 1, 0, comm, MPI_INFO_NULL, &request);
        MOVE(32, 0, Start, &request);
        CALL(Pready_range, 0, 3, request);
    } else {
        CALL(Precv_init, in, 4, 2, MPI_INT, 0, 0, comm, MPI_INFO_NULL, &request);
        MOVE(0, 32, Start, &request);
    }
    CALL(Wait, &request, MPI_STATUS_IGNORE);
    CALL(Request_free, &request);
    CALL(Group_free, &group);
    CALL(Comm_free, &comm);
    CALL(Session_finalize, &session);
#ifdef OPEN_MPI
    expect("Finalize", 1, 0, 0);
    MPI_Finalize();
#endif
    return fclose(expectations);
#else
    return 1;
#endif
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
