/* The typed wrappers of collectives that move no data: barriers, and the calls that copy or free
 * handles. */
#define SHARE_STEPS
#include "libssrt/capture/mpi/part/requests.h"
#include "libssrt/capture/mpi/part/wrapper.h"

/* The library must not be asked about the new communicator until the request completes. Its members
 * are the parent's, so there is no need. */
static void copy_started(struct call *call, MPI_Comm comm, MPI_Comm copy, MPI_Request request,
                         struct operation operation) {
    comm_copied(call, &comms, handle_key(copy), COMM_KNOWN(comm)->identity.membership,
                operation.number, FORMAT_MPI_COMM);
    request_started(call, request, operation);
}

/* Updates the entry before the call that frees the handle, because afterwards the entry may be
 * another thread's. */
static struct operation free_begin(struct call *call, struct handles *map, uint64_t key,
                                   uint16_t new_state, struct cached **head) {
    struct comm *known = comm_known(map, key);
    struct operation operation = collective_enter(call, known, NO_ROOT);
    if (known->identity.membership.id)
        known->identity.published->life = new_state;
    *head = handles_entry(map, sizeof(struct comm), key, true);
    cached_free_begin(*head);
    return operation;
}

#define WRAP_FREE(name, handle_type, map, new_state)                                               \
    int WRAPPER(name)(handle_type * handle) {                                                      \
        BEGIN(name);                                                                               \
        struct cached *head = NULL;                                                                \
        struct operation operation = {0};                                                          \
        if (handle)                                                                                \
            operation = free_begin(&call, &map, handle_key(*handle), new_state, &head);            \
        if (FORWARD(handle))                                                                       \
            operation_done(&call, operation, NULL);                                                \
        cached_free_end(head);                                                                     \
        return END();                                                                              \
    }

// clang-format off
WRAP_FREE(Comm_free, MPI_Comm, comms, FORMAT_MPI_FREED)
WRAP_FREE(Comm_disconnect, MPI_Comm, comms, FORMAT_MPI_DETACHED)
WRAP_FREE(Win_free, MPI_Win, windows, FORMAT_MPI_DETACHED)
WRAP_FREE(File_close, MPI_File, files, FORMAT_MPI_DETACHED)

#define ENTER struct operation operation = collective_enter(&call, COMM_KNOWN(comm), NO_ROOT)

WRAP_AROUND(Barrier, (MPI_Comm comm), (comm), ENTER, operation_done(&call, operation, NULL))
WRAP_AROUND(Ibarrier, (MPI_Comm comm, MPI_Request *request), (comm, request), ENTER,
            request_started(&call, *request, operation))
WRAP_AROUND(Barrier_init, (MPI_Comm comm, MPI_Info info, MPI_Request *request),
            (comm, info, request), ENTER,
            request_prepared_collective(&call, *request, comm, operation))
WRAP_AROUND(Comm_idup, (MPI_Comm comm, MPI_Comm *copy, MPI_Request *request), (comm, copy, request),
            ENTER, copy_started(&call, comm, *copy, *request, operation))
WRAP_AROUND(Comm_idup_with_info,
            (MPI_Comm comm, MPI_Info info, MPI_Comm *copy, MPI_Request *request),
            (comm, info, copy, request), ENTER,
            copy_started(&call, comm, *copy, *request, operation))
// clang-format on
