/* Tracks each request from the call that creates it to the call that completes or frees it.
 *
 * MPI lets only one thread at a time use a request, so an entry needs no lock. But once the library
 * has completed a request, another thread may get the same handle before the wrapper has read the
 * entry. wrappers/completion.c deals with that. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_REQUESTS_H
#define LIBSSRT_CAPTURE_MPI_PART_REQUESTS_H

#include "libssrt/capture/mpi/part/operations.h"

/* The call that started a request. The bytes that the request receives are counted for that
 * call. */
struct starter {
    const struct ssrt_recorder *recorder; /* the recorder that `stack` belongs to */
    uintptr_t caller;
    uint32_t stack;
    enum call_id call;
};

struct request {
    uint64_t key;
    /* When the request was started, or 0 while it is inactive. It also distinguishes this request
     * from other uses of the same handle. */
    uint64_t started_ticks;
    struct format_mpi_request *published; /* NULL until the handle is first started */
    uint64_t number; /* its number in the trace; 0 if its start was not traced */
    bool persistent;
    bool shared; /* the library has given this handle to several operations at once */
    struct starter starter;
    struct operation operation;
    uint64_t padding; /* to two cache lines */
};

extern struct handles requests __attribute__((visibility("hidden")));

SSRT_INLINE struct request *request_entry(MPI_Request handle, bool add) {
    return handles_entry(&requests, sizeof(struct request), handle_key(handle), add);
}

SSRT_INLINE void request_set_starter(const struct call *call, struct request *request) {
    request->starter = (struct starter){call->recorder, call->caller, call->stack, call->id};
    __atomic_store_n(&request->started_ticks, call->start, __ATOMIC_RELEASE);
}

/* Starts a request. `operation` equals the request's own, and is passed separately so that it can
 * stay in registers. */
SSRT_INLINE void request_activate(struct call *call, struct request *request,
                                  const struct operation *operation) {
    operation_start(call, operation);
    request->number = operation_trace_start(call, operation);
    if (!SSRT_LIKELY(request->published))
        request->published = state_new_request();
    struct format_mpi_request *published = request->published;
    published->step.comm = operation->comm;
    published->step.peer = operation->peer;
    published->step.tag = operation->tag;
    published->step.stack = call->stack;
    published->step.call = (uint16_t)call->id;
    published->step.kind = (uint16_t)operation_published_kind(operation);
    published->awaited = 0;
    published->ordinal = operation->number;
    published->stream = call->recorder->log.stream;
    __atomic_store_n(&published->step.ticks, call->start, __ATOMIC_RELEASE);
    request_set_starter(call, request);
}

/* Records what an active request has received, in the current interval. `operation` is as in
 * request_activate(). `status` is NULL if the request was freed before it completed. */
CALL_STEP void request_finished(struct call *call, const struct request *request,
                                const struct operation *operation, const MPI_Status *status) {
    const struct starter *starter = &request->starter;
    bool cancelled = status && operation_is_message(operation) && !operation->size_known &&
                     status_cancelled(status);
    struct arrival arrival = operation_finish(call, operation, status);
    if (call->tracing && SSRT_LIKELY(request->number))
        call_trace(call,
                   (struct format_trace_operation){.kind = !status     ? FORMAT_TRACE_ABANDONED
                                                           : cancelled ? FORMAT_TRACE_CANCELLED
                                                                       : FORMAT_TRACE_COMPLETE,
                                                   .peer = arrival.peer,
                                                   .tag = arrival.tag,
                                                   .bytes = arrival.message ? arrival.bytes : 0,
                                                   .request = request->number});
    /* A stack id is valid only in the recorder that issued it. */
    bool own = starter->recorder == call->recorder;
    if (operation->kind == OPERATION_SEND && !cancelled)
        operation_remember_send(call, operation, request->started_ticks, own ? starter->stack : 0,
                                starter->call);
    if (!SSRT_LIKELY(arrival.bytes) || !SSRT_LIKELY(call->recording))
        return;
    uint32_t stack = SSRT_LIKELY(own && starter->stack)
                         ? starter->stack
                         : ssrt_site(call->recorder, starter->caller);
    rows_count_arrival(call->recorder, CALL_HINT(call, arrival_row), starter->call, stack,
                       arrival.bytes);
}

/* Ends a request whose handle the library has given out again, before the program completed it.
 * Intel MPI and the standard ABI's libraries do that for operations that complete immediately. With
 * several threads, the handle may instead have been completed by another one, which has yet to
 * record that. */
SSRT_INLINE void request_superseded(struct call *call, struct request *request) {
    if (!library.one_at_a_time)
        return;
    request->shared = true;
    request_finished(call, request, &request->operation, NULL);
}

/* Records an active request that a call returned. */
CALL_STEP void request_started(struct call *call, MPI_Request handle, struct operation operation) {
    struct request *request =
        SSRT_LIKELY(!request_is_shared(handle)) ? request_entry(handle, true) : NULL;
    if (!SSRT_LIKELY(request)) {
        operation_done(call, operation, NULL);
        return;
    }
    if (!LIBRARY_MARKS_SHARED_REQUESTS && !SSRT_LIKELY(!request->started_ticks))
        request_superseded(call, request);
    request->persistent = false;
    request->operation = operation;
    request_activate(call, request, &operation);
}

/* Records an inactive persistent request that a call returned. */
void request_prepared(enum call_id made_by, MPI_Request handle, const struct operation *operation);

/* Does the same for a persistent collective on `comm`. The call that creates one is itself a
 * collective on `comm`. */
void request_prepared_collective(struct call *call, MPI_Request handle, MPI_Comm comm,
                                 struct operation operation);

/* A split collective read has no request handle, so its entry is keyed by the file. Returns NULL if
 * there is no memory. */
struct request *request_of_file(MPI_File file);

#endif
