/* Two sessions at once, without MPI_Init. With an argument, rank 1 waits for a message in place of
 * finalizing, and the job hangs. */
#include <mpi.h>
#include <stdio.h>

#ifdef MPI_SESSION_NULL
static MPI_Comm open_session(MPI_Session *session, const char *tag) {
    MPI_Group world, same;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, session);
    MPI_Group_from_session_pset(*session, "mpi://WORLD", &world);
    MPI_Group_union(world, world, &same);
    MPI_Comm_create_from_group(same, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&same);
    MPI_Group_free(&world);
    return comm;
}

int main(int argc, char **argv) {
    (void)argv;
    MPI_Session sessions[2];
    MPI_Comm first = open_session(&sessions[0], "first"), copy;
    MPI_Comm second = open_session(&sessions[1], "second");
    int rank, sum = 0;
    MPI_Comm_rank(first, &rank);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, first);
    MPI_Comm_free(&first);
    MPI_Session_finalize(&sessions[0]);
    MPI_Comm_dup(second, &copy);
    MPI_Sendrecv_replace(&sum, 1, MPI_INT, 1 - rank, 0, 1 - rank, 0, copy, MPI_STATUS_IGNORE);
    if (argc > 1 && rank == 1)
        MPI_Recv(&sum, 1, MPI_INT, 0, 0, copy, MPI_STATUS_IGNORE);
    if (argc == 1) {
        MPI_Comm_free(&copy);
        MPI_Comm_free(&second);
    }
    MPI_Session_finalize(&sessions[1]);
    printf("%d\n", sum);
    return 0;
}
#else
int main(void) {
    return puts("this MPI has no sessions");
}
#endif
