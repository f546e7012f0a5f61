/* Describes point-to-point operations, and tracks the messages that a matched probe has taken. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_MESSAGES_H
#define LIBSSRT_CAPTURE_MPI_PART_MESSAGES_H

#include "libssrt/capture/mpi/part/requests.h"
#include "libssrt/capture/mpi/part/types.h"

/* Describes a message as far as that is possible without asking the library. */
SSRT_INLINE struct operation message_on(const struct comm *comm, enum operation_kind kind, int peer,
                                        int tag) {
    return (struct operation){.kind = kind,
                              .peer = ranks_in_world(comm->peers, peer),
                              .tag = kind == OPERATION_RECEIVE && tag < 0 ? FORMAT_MPI_ANY : tag,
                              .comm = comm->identity.membership.id,
                              .peers = comm->peers};
}

SSRT_INLINE struct format_mpi_step message_step(const struct call *call, enum format_mpi_kind kind,
                                                struct operation message) {
    return call_step(call, kind, message.comm, message.peer, message.tag);
}

/* Publishes a call that may block. Returns the value to pass as `comm` to the functions below. */
SSRT_INLINE const struct comm *message_enter(struct call *call, enum format_mpi_kind kind, int peer,
                                             int tag, MPI_Comm handle) {
    const struct comm *comm = comm_known_with(&comms, CALL_HINT(call, comm), handle_key(handle));
    struct operation message =
        message_on(comm, kind == FORMAT_MPI_SEND ? OPERATION_SEND : OPERATION_RECEIVE, peer, tag);
    call_publish(call, (struct format_mpi_current){.step = message_step(call, kind, message)});
    return comm;
}

SSRT_INLINE const struct comm *message_enter_exchange(struct call *call, int peer, int tag,
                                                      int source, int in_tag, MPI_Comm handle) {
    const struct comm *comm = COMM_KNOWN(handle);
    struct operation receive = message_on(comm, OPERATION_RECEIVE, source, in_tag);
    call_publish(
        call, (struct format_mpi_current){.step = message_step(call, FORMAT_MPI_EXCHANGE, receive),
                                          .send_peer = ranks_in_world(comm->peers, peer),
                                          .send_tag = tag});
    return comm;
}

/* The functions from here on are only for calls that have succeeded. */

SSRT_INLINE const struct comm *message_comm(const struct call *call, const struct comm *known,
                                            MPI_Comm handle) {
    return SSRT_LIKELY(known != &comm_unknown) ? known : comm_of(call, handle, COMM_PEERS);
}

SSRT_INLINE struct operation message_to(const struct call *call, MPI_Count count, MPI_Datatype type,
                                        int peer, int tag, const struct comm *comm) {
    struct operation operation = message_on(comm, OPERATION_SEND, peer, tag);
    if (SSRT_LIKELY(peer != MPI_PROC_NULL))
        operation.bytes.sent = type_bytes(call, count, type);
    return operation;
}

SSRT_INLINE struct operation message_from(int peer, int tag, const struct comm *comm) {
    return message_on(comm, OPERATION_RECEIVE, peer, tag);
}

/* Describes a receive that is assumed to fill its buffer. */
SSRT_INLINE struct operation message_filling(const struct call *call, MPI_Count count,
                                             MPI_Datatype type, int peer, int tag,
                                             const struct comm *comm) {
    struct operation operation = message_from(peer, tag, comm);
    operation.size_known = true;
    operation.bytes.received = peer != MPI_PROC_NULL ? type_bytes(call, count, type) : 0;
    return operation;
}

/* Returns the receive for a message that a matched probe took. Call it before the MPI call that
 * releases the handle. */
struct operation message_matched(const MPI_Message *handle);

#endif
