#include "libssrt/capture/mpi/part/messages.h"

#include "libssrt/capture/mpi/part/wrapper.h"

struct matched {
    uint64_t key;
    struct operation receive;
};

static struct handles matches;

struct operation message_matched(const MPI_Message *handle) {
    const struct matched *entry =
        handle ? handles_entry(&matches, sizeof *entry, handle_key(*handle), false) : NULL;
    return entry ? entry->receive : (struct operation){.kind = OPERATION_RECEIVE};
}

/* MPI_MESSAGE_NO_PROC gets no entry, and so counts as nothing. */
static void match(const struct call *call, int source, MPI_Comm comm, MPI_Message handle,
                  const MPI_Status *status) {
    if (source == MPI_PROC_NULL)
        return;
    struct matched *entry = handles_entry(&matches, sizeof *entry, handle_key(handle), true);
    if (!entry)
        return;
    entry->receive = message_from(call, status->MPI_SOURCE, status->MPI_TAG, comm);
    entry->receive.size_known = true;
    entry->receive.bytes.received = status_bytes(status);
}

int WRAPPER(Mprobe)(int source, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status) {
    BEGIN(Mprobe);
    NEED_STATUS(status);
    if (FORWARD(source, tag, comm, message, status))
        match(&call, source, comm, *message, status);
    return END();
}

int WRAPPER(Improbe)(int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
                     MPI_Status *status) {
    BEGIN(Improbe);
    NEED_STATUS(status);
    if (FORWARD(source, tag, comm, flag, message, status) && *flag)
        match(&call, source, comm, *message, status);
    return END();
}

/* The partitions travel as one message. */
#define WRAP_PARTITIONED(name, describe)                                                           \
    WRAP(name,                                                                                     \
         (void *buffer, int partitions, MPI_Count count, MPI_Datatype type, int peer, int tag,     \
          MPI_Comm comm, MPI_Info info, MPI_Request *request),                                     \
         (buffer, partitions, count, type, peer, tag, comm, info, request),                        \
         struct operation operation = describe(&call, partitions * count, type, peer, tag, comm);  \
         request_prepared(*request, &operation))

WRAP_PARTITIONED(Psend_init, message_to)
WRAP_PARTITIONED(Precv_init, message_filling)
