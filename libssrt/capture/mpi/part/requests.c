#include "libssrt/capture/mpi/part/requests.h"

#include "libssrt/capture/mpi/part/scratch.h"
#include "libssrt/capture/mpi/part/wrapper.h"

struct handles requests;

/* Each persistent collective numbers its starts as if it were a communicator. This map, keyed by
 * request, holds those entries. */
static struct handles series;

void request_prepared(enum call_id made_by, MPI_Request handle, const struct operation *operation) {
    struct request *request = request_entry(handle, true);
    if (!request)
        return;
    __atomic_store_n(&request->started_ticks, 0, __ATOMIC_RELEASE);
    request->persistent = true;
    request->operation = *operation;
    request->operation.made_by = (uint16_t)made_by;
}

void request_prepared_collective(struct call *call, MPI_Request handle, MPI_Comm comm,
                                 struct operation operation) {
    request_prepared(call->id, handle, &operation);
    if (operation.comm)
        comm_copied(call, &series, handle_key(handle), COMM_KNOWN(comm)->identity.membership,
                    operation.number, FORMAT_MPI_PERSISTENT);
    operation_done(call,
                   (struct operation){
                       .comm = operation.comm, .peer = operation.peer, .number = operation.number},
                   NULL);
}

struct request *request_of_file(MPI_File file) {
    static struct handles split_reads;
    return handles_entry(&split_reads, sizeof(struct request), handle_key(file), true);
}

SSRT_INLINE void restart(struct call *call, MPI_Request before, MPI_Request handle) {
    struct request *request = request_entry(before, false);
    if (!request || !request->persistent)
        return;
    struct operation operation = request->operation;
    if (handle != before) {
        request_prepared(operation.made_by, handle, &operation);
        request = request_entry(handle, false);
        if (!request)
            return;
    }
    if (operation_is_collective(&operation)) {
        struct operation start =
            collective_count(call, comm_known(&series, handle_key(before)), operation.peer);
        operation.comm = start.comm;
        operation.number = start.number;
    }
    request_activate(call, request, &operation);
}

/* The handle is saved first, because Open MPI gives a new one to a buffered send whose previous
 * message is still in flight. */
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

/* The entry is released before the call, because afterwards the handle may be another thread's. If
 * a receive is freed while it is active, its bytes are never known. */
int WRAPPER(Request_free)(MPI_Request *handle) {
    BEGIN(Request_free);
    struct request *request = handle ? request_entry(*handle, false) : NULL, freed = {0};
    if (request) {
        freed = *request;
        request->persistent = false;
        __atomic_store_n(&request->started_ticks, 0, __ATOMIC_RELEASE);
    }
    if (freed.published)
        freed.published->step.ticks = 0;
    if (FORWARD(handle)) {
        if (freed.started_ticks)
            request_finished(&call, &freed, &freed.operation, NULL);
    } else if (request && result != MPI_SUCCESS) {
        *request = freed;
        if (freed.published)
            freed.published->step.ticks = freed.started_ticks;
    }
    return END();
}

// clang-format off
WRAP(Grequest_start,
     (MPI_Grequest_query_function *query, MPI_Grequest_free_function *release,
      MPI_Grequest_cancel_function *cancel, void *state, MPI_Request *request),
     (query, release, cancel, state, request),
     request_started(&call, *request, (struct operation){0}))
// clang-format on
