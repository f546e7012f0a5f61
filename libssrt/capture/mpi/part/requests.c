#include "libssrt/capture/mpi/part/requests.h"

#include "libssrt/capture/mpi/part/scratch.h"
#include "libssrt/capture/mpi/part/wrapper.h"

struct handles requests;

void request_prepared(MPI_Request handle, const struct operation *operation) {
    struct request *request = request_entry(handle, true);
    if (!request)
        return;
    __atomic_store_n(&request->started_ticks, 0, __ATOMIC_RELEASE);
    request->persistent = true;
    request->operation = *operation;
}

struct request *request_of_file(MPI_File file) {
    static struct handles files;
    return handles_entry(&files, sizeof(struct request), handle_key(file), true);
}

SSRT_INLINE void restart(struct call *call, MPI_Request before, MPI_Request handle) {
    struct request *request = request_entry(before, false);
    if (!request || !request->persistent)
        return;
    if (handle != before) {
        struct operation operation = request->operation;
        request_prepared(handle, &operation);
        request = request_entry(handle, false);
        if (!request)
            return;
    }
    operation_start(call, &request->operation);
    request_activate(call, request);
}

/* Open MPI gives a new handle to a buffered send whose last message is still on its way. */
int WRAPPER(Start)(MPI_Request *handle) {
    BEGIN(Start);
    MPI_Request before = handle ? *handle : library.no_request;
    if (FORWARD(handle) && handle)
        restart(&call, before, *handle);
    return END();
}

int WRAPPER(Startall)(int count, MPI_Request handles[]) {
    BEGIN(Startall);
    struct scratch scratch;
    size_t size = call.recorder && handles && count > 0 ? (size_t)count * sizeof(MPI_Request) : 0;
    MPI_Request *before = scratch_take(&scratch, &call, size);
    if (before)
        __builtin_memcpy(before, handles, size);
    if (FORWARD(count, handles) && before)
        for (int i = 0; i < count; i++)
            restart(&call, before[i], handles[i]);
    scratch_return(&scratch);
    return END();
}

/* The entry is given up first: afterwards the handle may be another thread's. The bytes of a
 * receive that is freed while active are never known. */
int WRAPPER(Request_free)(MPI_Request *handle) {
    BEGIN(Request_free);
    struct request *request = handle ? request_entry(*handle, false) : NULL, freed = {0};
    if (request) {
        freed = *request;
        request->persistent = false;
        __atomic_store_n(&request->started_ticks, 0, __ATOMIC_RELEASE);
    }
    if (FORWARD(handle)) {
        if (freed.started_ticks)
            request_finished(&call, &freed, NULL);
    } else if (request && result != MPI_SUCCESS) {
        *request = freed;
    }
    return END();
}

// clang-format off
#define OTHER(handle) (struct operation){.kind = OPERATION_OTHER, .comm = (handle)}

WRAP(Ibarrier, (MPI_Comm comm, MPI_Request *request), (comm, request),
     request_started(&call, *request, OTHER(comm)))
WRAP(Barrier_init, (MPI_Comm comm, MPI_Info info, MPI_Request *request), (comm, info, request),
     request_prepared(*request, &OTHER(comm)))
WRAP(Comm_idup, (MPI_Comm comm, MPI_Comm *copy, MPI_Request *request), (comm, copy, request),
     request_started(&call, *request, OTHER(comm)))
WRAP(Comm_idup_with_info, (MPI_Comm comm, MPI_Info info, MPI_Comm *copy, MPI_Request *request),
     (comm, info, copy, request), request_started(&call, *request, OTHER(comm)))
WRAP(Grequest_start,
     (MPI_Grequest_query_function *query, MPI_Grequest_free_function *release,
      MPI_Grequest_cancel_function *cancel, void *state, MPI_Request *request),
     (query, release, cancel, state, request), request_started(&call, *request, OTHER(0)))
// clang-format on
