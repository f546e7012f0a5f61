/* Follows each request from the call that makes it to the call that completes or frees it.
 *
 * MPI lets one thread at a time use a request, so an entry needs no lock. But once the library has
 * completed a request, another thread may get the same handle before we have seen the result: see
 * completion.c. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_REQUESTS_H
#define LIBSSRT_CAPTURE_MPI_PART_REQUESTS_H

#include "libssrt/capture/mpi/part/comms.h"

enum operation_kind {
    OPERATION_OTHER, /* it moves no data that we can see */
    OPERATION_SEND,
    OPERATION_RECEIVE,
    OPERATION_COLLECTIVE,
    OPERATION_ONE_SIDED,
    OPERATION_READ,
    OPERATION_WRITE,
};

/* What a request does each time it is started. */
struct operation {
    enum operation_kind kind;
    int peer, tag;             /* as the program gave them, for a send or a receive */
    bool size_known;           /* for a receive whose status tells nothing */
    const struct ranks *peers; /* likewise; NULL for MPI_PROC_NULL */
    MPI_Comm comm;             /* 0 for none; it may have been freed since */
    struct bytes bytes;        /* for a read, the most it can get; for most receives, nothing */
};

/* The call that started a request, to which its received bytes are booked. */
struct starter {
    const struct ssrt_recorder *recorder; /* whose `stack` it is; NULL if it was suspended */
    uintptr_t caller;
    uint32_t stack;
    enum call_id call;
};

struct request {
    uint64_t key;
    /* When the request was started, which also tells it from the handle's other uses; 0 while it is
     * not active. */
    uint64_t started_ticks;
    bool persistent;
    struct starter starter;
    struct operation operation;
};

extern struct handles requests __attribute__((visibility("hidden")));

SSRT_INLINE struct request *request_entry(MPI_Request handle, bool add) {
    return handles_entry(&requests, sizeof(struct request), handle_key(handle), add);
}

/* Books what an operation sends. For a collective, that includes its one message. */
SSRT_INLINE void operation_start(struct call *call, const struct operation *operation) {
    struct bytes bytes = operation->bytes;
    call->bytes.sent += bytes.sent;
    if (operation->kind == OPERATION_SEND && operation->peers)
        call_message(call, FORMAT_MESSAGE_SENT, ranks_in_world(operation->peers, operation->peer),
                     bytes.sent);
    else if (operation->kind == OPERATION_COLLECTIVE)
        call_message(call, FORMAT_MESSAGE_COLLECTIVE, -1,
                     bytes.sent > bytes.received ? bytes.sent : bytes.received);
    else if (operation->kind == OPERATION_WRITE)
        call_message(call, FORMAT_MESSAGE_FILE, -1, bytes.sent);
}

/* Counts the message that has arrived, if any, and gives its bytes. `status` is NULL where there is
 * none to look at. */
SSRT_INLINE uint64_t operation_finish(const struct call *call, const struct operation *operation,
                                      const MPI_Status *status) {
    uint64_t bytes = operation->bytes.received;
    if (operation->kind == OPERATION_RECEIVE) {
        if (!operation->peers || (!operation->size_known && (!status || status_cancelled(status))))
            return 0;
        int source = operation->size_known ? operation->peer : status->MPI_SOURCE;
        bytes = operation->size_known ? bytes : status_bytes(status);
        call_message(call, FORMAT_MESSAGE_RECEIVED, ranks_in_world(operation->peers, source),
                     bytes);
    } else if (operation->kind == OPERATION_READ) {
        bytes = status && status_bytes(status) < bytes ? status_bytes(status) : bytes;
        call_message(call, FORMAT_MESSAGE_FILE, -1, bytes);
    }
    return bytes;
}

/* Books a blocking call's operation. */
CALL_STEP void operation_done(struct call *call, struct operation operation,
                              const MPI_Status *status) {
    operation_start(call, &operation);
    call->bytes.received += operation_finish(call, &operation, status);
}

SSRT_INLINE void request_activate(const struct call *call, struct request *request) {
    request->starter = (struct starter){call->recording ? call->recorder : NULL, call->caller,
                                        call->stack, call->id};
    __atomic_store_n(&request->started_ticks, call->start, __ATOMIC_RELEASE);
}

/* For a call that gave an active request. */
CALL_STEP void request_started(struct call *call, MPI_Request handle, struct operation operation) {
    if (request_is_shared(handle)) {
        operation_done(call, operation, NULL);
        return;
    }
    operation_start(call, &operation);
    struct request *request = request_entry(handle, true);
    if (!SSRT_LIKELY(request))
        return;
    request->persistent = false;
    request->operation = operation;
    request_activate(call, request);
}

/* For a call that gave a persistent request. */
void request_prepared(MPI_Request handle, const struct operation *operation);

/* A split collective read has no request: the file stands for one. NULL without memory. */
struct request *request_of_file(MPI_File file);

/* Books what an active request has received, in the current interval. */
CALL_STEP void request_finished(const struct call *call, const struct request *request,
                                const MPI_Status *status) {
    uint64_t bytes = operation_finish(call, &request->operation, status);
    if (!bytes || !SSRT_LIKELY(call->recording))
        return;
    /* A stack's number means something only to the recorder that gave it. */
    const struct starter *starter = &request->starter;
    uint32_t stack = SSRT_LIKELY(starter->recorder == call->recorder)
                         ? starter->stack
                         : ssrt_site(call->recorder, starter->caller);
    call_count(call->recorder, starter->call, stack, (uint64_t[]){0, 0, UINT64_MAX, 0, 0, bytes});
}

#endif
