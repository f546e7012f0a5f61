/* Describes point-to-point operations, for calls that have succeeded, and follows the messages that
 * a matched probe has taken. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_MESSAGES_H
#define LIBSSRT_CAPTURE_MPI_PART_MESSAGES_H

#include "libssrt/capture/mpi/part/requests.h"
#include "libssrt/capture/mpi/part/types.h"

SSRT_INLINE struct operation message_to(const struct call *call, MPI_Count count, MPI_Datatype type,
                                        int peer, int tag, MPI_Comm comm) {
    struct operation operation = {.kind = OPERATION_SEND, .peer = peer, .tag = tag, .comm = comm};
    if (SSRT_LIKELY(peer != MPI_PROC_NULL)) {
        operation.peers = comm_peers(call, comm);
        operation.bytes.sent = type_bytes(call, count, type);
    }
    return operation;
}

SSRT_INLINE struct operation message_from(const struct call *call, int peer, int tag,
                                          MPI_Comm comm) {
    return (struct operation){.kind = OPERATION_RECEIVE,
                              .peer = peer,
                              .tag = tag,
                              .peers = peer == MPI_PROC_NULL ? NULL : comm_peers(call, comm),
                              .comm = comm};
}

/* A receive that is taken to fill its buffer. */
SSRT_INLINE struct operation message_filling(const struct call *call, MPI_Count count,
                                             MPI_Datatype type, int peer, int tag, MPI_Comm comm) {
    struct operation operation = message_from(call, peer, tag, comm);
    operation.size_known = true;
    operation.bytes.received = operation.peers ? type_bytes(call, count, type) : 0;
    return operation;
}

/* The receive of a probed message; to be asked before the call that releases the handle. */
struct operation message_matched(const MPI_Message *handle);

#endif
