#include "libssrt/capture/mpi/part/messages.h"

#include "libssrt/capture/mpi/part/polls.h"
#include "libssrt/capture/mpi/part/wrapper.h"

struct matched {
    uint64_t key;
    struct operation receive;
};

static struct handles matches;

struct operation message_matched(const MPI_Message *handle) {
    const struct matched *entry =
        handle ? handles_entry(&matches, sizeof *entry, handle_key(*handle), false) : NULL;
    return entry ? entry->receive
                 : (struct operation){.kind = OPERATION_RECEIVE, .peer = FORMAT_MPI_NULL};
}

/* Records a probe that found a message. `taken` is NULL if the probe leaves the message in the
 * queue. MPI_MESSAGE_NO_PROC gets no entry, so its receive counts as nothing. */
static void found(struct call *call, int source, MPI_Comm comm, const MPI_Message *taken,
                  const MPI_Status *status) {
    if (source == MPI_PROC_NULL || !(taken || call->tracing))
        return;
    struct operation receive =
        message_from(status->MPI_SOURCE, status->MPI_TAG, comm_of(call, comm, COMM_PEERS));
    receive.size_known = receive.matched = true;
    receive.bytes.received = status_bytes(status);
    receive.number = call_trace(call, (struct format_trace_operation){
                                          .kind = taken ? FORMAT_TRACE_MATCHED : FORMAT_TRACE_PROBE,
                                          .comm = receive.comm,
                                          .peer = receive.peer,
                                          .tag = receive.tag,
                                          .bytes = receive.bytes.received});
    struct matched *entry =
        taken ? handles_entry(&matches, sizeof *entry, handle_key(*taken), true) : NULL;
    if (entry)
        entry->receive = receive;
}

SSRT_INLINE void found_nothing(struct call *call, int source, int tag, MPI_Comm comm) {
    struct format_mpi_polls *polls = poll_failed(call);
    if (polls)
        polls_add_probe(polls, message_step(call, FORMAT_MPI_PROBE,
                                            message_from(source, tag, COMM_KNOWN(comm))));
}

// clang-format off
#define PROBE(...) (int source, int tag, MPI_Comm comm, ##__VA_ARGS__)
#define ENTER message_enter(&call, FORMAT_MPI_PROBE, source, tag, comm)
#define FOUND(taken) found(&call, source, comm, taken, status)
#define WRAP_POLL(name, parameters, arguments, taken)                                              \
    WRAP_MAY_POLL(name, WITH(parameters, MPI_Status *status), WITH(arguments, status),             \
        (NEED_STATUS(status)), *flag,                                                              \
        (*flag ? FOUND(taken) : found_nothing(&call, source, tag, comm)), (), )

WRAP_WITH_STATUS(Probe, PROBE(), (source, tag, comm), ENTER, FOUND(NULL))
WRAP_WITH_STATUS(Mprobe, PROBE(MPI_Message *message), (source, tag, comm, message), ENTER,
                 FOUND(message))
WRAP_POLL(Iprobe, PROBE(int *flag), (source, tag, comm, flag), NULL)
WRAP_POLL(Improbe, PROBE(int *flag, MPI_Message *message), (source, tag, comm, flag, message),
          message)
// clang-format on

/* All the partitions count as one message. */
#define WRAP_PARTITIONED(name, describe)                                                           \
    WRAP(name,                                                                                     \
         (void *buffer, int partitions, MPI_Count count, MPI_Datatype type, int peer, int tag,     \
          MPI_Comm comm, MPI_Info info, MPI_Request *request),                                     \
         (buffer, partitions, count, type, peer, tag, comm, info, request),                        \
         struct operation operation = describe(&call, partitions * count, type, peer, tag,         \
                                               comm_of(&call, comm, COMM_PEERS));                  \
         request_prepared(call.id, *request, &operation))

WRAP_PARTITIONED(Psend_init, message_to)
WRAP_PARTITIONED(Precv_init, message_filling)
