/* The wrappers of one-sided transfers. The bytes are counted from the origin's buffers. */
#define SHARE_STEPS
#include "libssrt/capture/mpi/part/requests.h"
#include "libssrt/capture/mpi/part/types.h"
#include "libssrt/capture/mpi/part/wrapper.h"

/* A count of NONE means that no data moves in that direction. */
enum { NONE = -1 };

static struct operation transfer(const struct call *call, MPI_Count out_count,
                                 MPI_Datatype out_type, MPI_Count in_count, MPI_Datatype in_type,
                                 int peer, MPI_Win window) {
    struct operation operation = {.kind = OPERATION_ONE_SIDED};
    if (peer == MPI_PROC_NULL)
        return operation;
    operation.peers = window_peers(window, call->start);
    operation.bytes =
        (struct bytes){type_bytes(call, out_count, out_type), type_bytes(call, in_count, in_type)};
    int world_rank = ranks_in_world(operation.peers, peer);
    if (out_count != NONE)
        call_message(call, FORMAT_MESSAGE_PUT, world_rank, operation.bytes.sent);
    if (in_count != NONE)
        call_message(call, FORMAT_MESSAGE_GOT, world_rank, operation.bytes.received);
    return operation;
}

// clang-format off
#define TRANSFER(...) transfer(&call, __VA_ARGS__, peer, window)
#define UNLESS_NO_OP(count) (op == library.no_op ? NONE : count)

/* `parameters` and `arguments` list those that come before the window. */
#define WRAP_BLOCKING(name, parameters, arguments, ...)                                            \
    WRAP(name, WITH(parameters, MPI_Win window), WITH(arguments, window),                          \
         operation_done(&call, TRANSFER(__VA_ARGS__), NULL))
#define WRAP_BOTH(name, immediate, parameters, arguments, ...)                                     \
    WRAP_BLOCKING(name, parameters, arguments, __VA_ARGS__)                                        \
    WRAP(immediate, WITH(parameters, MPI_Win window, MPI_Request *request),                        \
         WITH(arguments, window, request), request_started(&call, *request, TRANSFER(__VA_ARGS__)))

#define ORIGIN void *buffer, count_type count, MPI_Datatype type
#define REMOTE int peer, MPI_Aint place, count_type remote_count, MPI_Datatype remote_type
#define REMOTE_ARGUMENTS peer, place, remote_count, remote_type

WRAP_BOTH(Put, Rput, (const ORIGIN, REMOTE), (buffer, count, type, REMOTE_ARGUMENTS),
          count, type, NONE, type)
WRAP_BOTH(Get, Rget, (ORIGIN, REMOTE), (buffer, count, type, REMOTE_ARGUMENTS),
          NONE, type, count, type)
WRAP_BOTH(Accumulate, Raccumulate, (const ORIGIN, REMOTE, MPI_Op op),
          (buffer, count, type, REMOTE_ARGUMENTS, op), count, type, NONE, type)
WRAP_BOTH(Get_accumulate, Rget_accumulate,
          (const ORIGIN, void *in, count_type in_count, MPI_Datatype in_type, REMOTE, MPI_Op op),
          (buffer, count, type, in, in_count, in_type, REMOTE_ARGUMENTS, op),
          UNLESS_NO_OP(count), type, in_count, in_type)

#ifndef LARGE_COUNTS
WRAP_BLOCKING(Fetch_and_op,
              (const void *out, void *in, MPI_Datatype type, int peer, MPI_Aint place, MPI_Op op),
              (out, in, type, peer, place, op), UNLESS_NO_OP(1), type, 1, type)
WRAP_BLOCKING(Compare_and_swap,
              (const void *out, const void *expected, void *in, MPI_Datatype type, int peer,
               MPI_Aint place),
              (out, expected, in, type, peer, place), 1, type, 1, type)
#endif
// clang-format on
