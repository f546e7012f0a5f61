/* The wrappers of sends and receives. */
#include "libssrt/capture/mpi/part/messages.h"
#include "libssrt/capture/mpi/part/wrapper.h"

// clang-format off
#define SEND_PARAMETERS                                                                            \
    (const void *buffer, count_type count, MPI_Datatype type, int peer, int tag, MPI_Comm comm)
#define RECEIVE_PARAMETERS                                                                         \
    (void *buffer, count_type count, MPI_Datatype type, int peer, int tag, MPI_Comm comm)
#define ARGUMENTS (buffer, count, type, peer, tag, comm)
#define ENTER(kind) const struct comm *known = message_enter(&call, kind, peer, tag, comm)
#define KNOWN message_comm(&call, known, comm)
#define LEARNED comm_of(&call, comm, COMM_PEERS)
#define SEND(on) message_to(&call, count, type, peer, tag, on)
#define RECEIVE(on) message_from(peer, tag, on)

#define WRAP_WITH_REQUEST(immediate, persistent, parameters, describe)                             \
    WRAP(immediate, WITH(parameters, MPI_Request *request), WITH(ARGUMENTS, request),              \
         request_started(&call, *request, describe(LEARNED)))                                      \
    WRAP(persistent, WITH(parameters, MPI_Request *request), WITH(ARGUMENTS, request),             \
         struct operation operation = describe(LEARNED);                                           \
         request_prepared(call.id, *request, &operation))

#define WRAP_SENDS(blocking, immediate, persistent)                                                \
    WRAP_AROUND(blocking, SEND_PARAMETERS, ARGUMENTS, ENTER(FORMAT_MPI_SEND),                      \
                operation_done(&call, SEND(KNOWN), NULL))                                          \
    WRAP_WITH_REQUEST(immediate, persistent, SEND_PARAMETERS, SEND)

WRAP_SENDS(Send, Isend, Send_init)
WRAP_SENDS(Bsend, Ibsend, Bsend_init)
WRAP_SENDS(Rsend, Irsend, Rsend_init)
WRAP_SENDS(Ssend, Issend, Ssend_init)
WRAP_WITH_REQUEST(Irecv, Recv_init, RECEIVE_PARAMETERS, RECEIVE)
WRAP_WITH_STATUS(Recv, RECEIVE_PARAMETERS, ARGUMENTS, ENTER(FORMAT_MPI_RECEIVE),
                 operation_done(&call, RECEIVE(KNOWN), status))

/* MPICH leaves the status of a non-blocking exchange empty, so its receive is assumed to fill the
 * buffer. */
#define WRAP_EXCHANGES(blocking, immediate, parameters, arguments, in_count, in_type)              \
    WRAP_WITH_STATUS(blocking, parameters, arguments,                                              \
         const struct comm *known = message_enter_exchange(&call, peer, tag, source, in_tag, comm),\
         known = KNOWN;                                                                            \
         operation_done(&call, SEND(known), NULL);                                                 \
         operation_done(&call, message_from(source, in_tag, known), status))                       \
    WRAP(immediate, WITH(parameters, MPI_Request *request), WITH(arguments, request),              \
         operation_done(&call, SEND(LEARNED), NULL);                                               \
         request_started(&call, *request,                                                          \
                         message_filling(&call, in_count, in_type, source, in_tag, LEARNED)))

WRAP_EXCHANGES(Sendrecv, Isendrecv,
    (const void *buffer, count_type count, MPI_Datatype type, int peer, int tag, void *in,
     count_type in_count, MPI_Datatype in_type, int source, int in_tag, MPI_Comm comm),
    (buffer, count, type, peer, tag, in, in_count, in_type, source, in_tag, comm),
    in_count, in_type)
WRAP_EXCHANGES(Sendrecv_replace, Isendrecv_replace,
    (void *buffer, count_type count, MPI_Datatype type, int peer, int tag, int source, int in_tag,
     MPI_Comm comm),
    (buffer, count, type, peer, tag, source, in_tag, comm), count, type)
// clang-format on

int WRAPPER(Mrecv)(void *buffer, count_type count, MPI_Datatype type, MPI_Message *message,
                   MPI_Status *status) {
    BEGIN(Mrecv);
    struct operation receive = message_matched(message);
    if (FORWARD(buffer, count, type, message, status))
        operation_done(&call, receive, NULL);
    return END();
}

int WRAPPER(Imrecv)(void *buffer, count_type count, MPI_Datatype type, MPI_Message *message,
                    MPI_Request *request) {
    BEGIN(Imrecv);
    struct operation receive = message_matched(message);
    if (FORWARD(buffer, count, type, message, request))
        request_started(&call, *request, receive);
    return END();
}
