/* Describes the operations of a call, such as a send, a receive or a collective. It records them in
 * the profile, in the thread's published state and in the trace. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_OPERATIONS_H
#define LIBSSRT_CAPTURE_MPI_PART_OPERATIONS_H

#include "libssrt/capture/mpi/part/comms.h"

enum operation_kind {
    OPERATION_OTHER, /* it moves no data that the runtime can see */
    OPERATION_SEND,
    OPERATION_RECEIVE,
    OPERATION_COLLECTIVE,
    OPERATION_ONE_SIDED,
    OPERATION_READ,
    OPERATION_WRITE,
};

/* What a blocking call does, or what a request does each time it is started. An operation that is
 * not a message but has a `comm` is a collective on that communicator, whatever its `kind`. */
struct operation {
    enum operation_kind kind;
    uint16_t made_by; /* the call that made a persistent request */
    bool size_known;  /* a receive whose size does not come from its status */
    bool matched;     /* a probe has taken its message */
    int peer, tag;    /* as in format/mpi_state.h; a collective's peer is its root */
    uint64_t comm;    /* an id, or 0 */
    uint64_t number;  /* a collective's ordinal, or a matched probe's request in the trace */
    const struct ranks *peers; /* the possible senders of a receive */
    struct bytes bytes;        /* for a file read, the most it can get; for most receives, zero */
};

/* What an operation actually received. */
struct arrival {
    bool message;
    int peer, tag;
    uint64_t bytes;
};

#define NO_ROOT MPI_PROC_NULL

_Static_assert((int)FORMAT_MPI_UNKNOWN == FORMAT_TRACE_NOBODY &&
                   (int)FORMAT_MPI_ANY == FORMAT_TRACE_ANY,
               "an operation's peer and tag go to the trace as they are");

SSRT_INLINE bool operation_is_message(const struct operation *operation) {
    return (operation->kind == OPERATION_SEND || operation->kind == OPERATION_RECEIVE) &&
           SSRT_LIKELY(operation->peer != FORMAT_MPI_NULL);
}

SSRT_INLINE bool operation_is_collective(const struct operation *operation) {
    return operation->kind != OPERATION_SEND && operation->kind != OPERATION_RECEIVE &&
           operation->comm;
}

SSRT_INLINE enum format_mpi_kind operation_published_kind(const struct operation *operation) {
    return operation->kind == OPERATION_SEND      ? FORMAT_MPI_SEND
           : operation->matched                   ? FORMAT_MPI_OTHER
           : operation->kind == OPERATION_RECEIVE ? FORMAT_MPI_RECEIVE
           : operation_is_collective(operation)   ? FORMAT_MPI_COLLECTIVE
                                                  : FORMAT_MPI_OTHER;
}

/* Counts a collective on `comm`, and returns it with its ordinal. `root` is a rank in
 * MPI_COMM_WORLD. */
SSRT_INLINE struct operation collective_count(const struct call *call, struct comm *comm,
                                              int root) {
    struct operation operation = {.peer = root};
    if (SSRT_LIKELY(call->recorder && comm->identity.membership.id)) {
        operation.comm = comm->identity.membership.id;
        operation.number = identity_enter(&comm->identity, call, root);
    }
    return operation;
}

/* Counts and publishes a collective before the call. `root` is the program's own argument. */
CALL_STEP struct operation collective_enter(struct call *call, struct comm *comm, int root) {
    root = root < 0 ? FORMAT_MPI_UNKNOWN : ranks_in_world(comm->peers, root);
    struct operation operation = collective_count(call, comm, root);
    call_publish(call, (struct format_mpi_current){
                           .step = call_step(call, FORMAT_MPI_COLLECTIVE, operation.comm, root, 0),
                           .detail = operation.number});
    return operation;
}

/* Counts the bytes that an operation sends. A collective also counts here as one message. */
SSRT_INLINE void operation_start(struct call *call, const struct operation *operation) {
    struct bytes bytes = operation->bytes;
    call->bytes.sent += bytes.sent;
    if (operation->kind == OPERATION_SEND && operation_is_message(operation))
        call_message(call, FORMAT_MESSAGE_SENT, operation->peer, bytes.sent);
    else if (operation->kind == OPERATION_COLLECTIVE)
        call_message(call, FORMAT_MESSAGE_COLLECTIVE, -1,
                     bytes.sent > bytes.received ? bytes.sent : bytes.received);
    else if (operation->kind == OPERATION_WRITE)
        call_message(call, FORMAT_MESSAGE_FILE, -1, bytes.sent);
}

/* Adds a send to the thread's recent ones. It has completed on this rank, but its message may never
 * be received. */
SSRT_INLINE void operation_remember_send(const struct call *call, const struct operation *send,
                                         uint64_t ticks, uint32_t stack, enum call_id id) {
    if (operation_is_message(send))
        state_remember(&thread_of(call->recorder)->published->sent,
                       (struct format_mpi_step){ticks, send->comm, send->peer, send->tag, stack,
                                                (uint16_t)id, FORMAT_MPI_SEND});
}

SSRT_INLINE struct arrival receive_finish(const struct call *call, const struct operation *receive,
                                          const MPI_Status *status) {
    struct arrival arrival = {true, receive->peer, receive->tag, receive->bytes.received};
    if (!operation_is_message(receive))
        return (struct arrival){0};
    if (!receive->size_known) {
        if (!status || status_cancelled(status))
            return (struct arrival){0};
        arrival.tag = status->MPI_TAG;
        arrival.bytes = status_bytes(status);
        if (arrival.peer == FORMAT_MPI_ANY)
            arrival.peer = ranks_in_world(receive->peers, status->MPI_SOURCE);
    }
    arrival.peer = arrival.peer < 0 ? FORMAT_MPI_UNKNOWN : arrival.peer;
    call_message(call, FORMAT_MESSAGE_RECEIVED, arrival.peer, arrival.bytes);
    struct format_mpi_step step =
        call_step(call, FORMAT_MPI_RECEIVE, receive->comm, arrival.peer, arrival.tag);
    step.ticks = call->end;
    state_remember(&thread_of(call->recorder)->published->received, step);
    return arrival;
}

/* Counts what has arrived, if anything. `status` is NULL if the call has none. */
SSRT_INLINE struct arrival operation_finish(const struct call *call,
                                            const struct operation *operation,
                                            const MPI_Status *status) {
    if (operation->kind == OPERATION_RECEIVE)
        return receive_finish(call, operation, status);
    uint64_t bytes = operation->bytes.received;
    if (operation->kind == OPERATION_READ) {
        bytes = status && status_bytes(status) < bytes ? status_bytes(status) : bytes;
        call_message(call, FORMAT_MESSAGE_FILE, -1, bytes);
    }
    return (struct arrival){.bytes = bytes};
}

SSRT_INLINE struct format_trace_operation operation_traced(const struct operation *operation,
                                                           enum format_trace_kind kind) {
    bool collective = operation_is_collective(operation);
    return (struct format_trace_operation){.kind = kind,
                                           .made_by = operation->made_by,
                                           .comm = operation->comm,
                                           .peer = operation->peer,
                                           .tag = collective ? (int32_t)operation->number
                                                             : operation->tag,
                                           .bytes = operation->bytes.sent,
                                           .received = collective ? operation->bytes.received : 0};
}

/* Traces the start of an operation. Returns the number of its request in the trace, or 0. */
SSRT_INLINE uint64_t operation_trace_start(struct call *call, const struct operation *operation) {
    if (operation->matched)
        return operation->number;
    if (!call->tracing || !(operation_is_message(operation) || operation_is_collective(operation)))
        return 0;
    enum format_trace_kind kind = operation->kind == OPERATION_SEND ? FORMAT_TRACE_START_SEND
                                  : operation->kind == OPERATION_RECEIVE
                                      ? FORMAT_TRACE_START_RECEIVE
                                      : FORMAT_TRACE_START_COLLECTIVE;
    return call_trace(call, operation_traced(operation, kind));
}

/* Traces an operation that began and ended within the call. */
SSRT_INLINE void operation_trace_whole(struct call *call, const struct operation *operation,
                                       struct arrival arrival) {
    if (!call->tracing)
        return;
    struct format_trace_operation traced = operation_traced(operation, FORMAT_TRACE_SEND);
    if (operation->kind == OPERATION_RECEIVE) {
        bool completes = operation->matched && operation->number;
        traced = (struct format_trace_operation){.kind = completes ? FORMAT_TRACE_COMPLETE
                                                                   : FORMAT_TRACE_RECEIVE,
                                                 .comm = completes ? 0 : operation->comm,
                                                 .peer = arrival.peer,
                                                 .tag = arrival.tag,
                                                 .bytes = arrival.bytes,
                                                 .request = operation->number};
        if (!arrival.message)
            return;
    } else if (operation_is_collective(operation)) {
        traced.kind = FORMAT_TRACE_COLLECTIVE;
        traced.received = arrival.bytes;
    } else if (!operation_is_message(operation)) {
        return;
    }
    call_trace(call, traced);
}

/* Records the operation of a blocking call. */
CALL_STEP void operation_done(struct call *call, struct operation operation,
                              const MPI_Status *status) {
    operation_start(call, &operation);
    if (operation.kind == OPERATION_SEND)
        operation_remember_send(call, &operation, call->start, call->stack, call->id);
    struct arrival arrival = operation_finish(call, &operation, status);
    call->bytes.received += arrival.bytes;
    operation_trace_whole(call, &operation, arrival);
}

#endif
