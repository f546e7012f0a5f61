/* The wrappers of MPI-IO's reads and writes. */
#define SHARE_STEPS
#include "libssrt/capture/mpi/part/requests.h"
#include "libssrt/capture/mpi/part/types.h"
#include "libssrt/capture/mpi/part/wrapper.h"

static struct operation enter(struct call *call, MPI_File file) {
    return call_classes[call->id] & CLASS_COLLECTIVE
               ? collective_enter(call, comm_known(&files, handle_key(file)), NO_ROOT)
               : (struct operation){0};
}

static struct operation moving(struct operation operation, enum operation_kind kind,
                               uint64_t bytes) {
    operation.kind = kind;
    *(kind == OPERATION_READ ? &operation.bytes.received : &operation.bytes.sent) = bytes;
    return operation;
}

static void begin_read(struct call *call, MPI_File file, struct operation operation) {
    operation_trace_whole(call, &operation, (struct arrival){.bytes = operation.bytes.received});
    struct request *request = request_of_file(file);
    if (!request)
        return;
    request->operation = operation;
    request_set_starter(call, request);
}

#ifndef LARGE_COUNTS
static void end_read(struct call *call, MPI_File file, const MPI_Status *status) {
    struct request *request = request_of_file(file);
    if (!request || !request->started_ticks)
        return;
    request_finished(call, request, &request->operation, status);
    request->started_ticks = 0;
}
#endif

// clang-format off
#define ENTER struct operation entered = enter(&call, file)
#define READ moving(entered, OPERATION_READ, type_bytes(&call, count, type))
#define WRITE moving(entered, OPERATION_WRITE, type_bytes(&call, count, type))

/* A call uses either the file's current position (HERE) or an explicit offset (AT). */
#define HERE(qualifier) (MPI_File file, qualifier void *buffer, count_type count, MPI_Datatype type)
#define HERE_ARGUMENTS (file, buffer, count, type)
#define AT(qualifier)                                                                              \
    (MPI_File file, MPI_Offset offset, qualifier void *buffer, count_type count, MPI_Datatype type)
#define AT_ARGUMENTS (file, offset, buffer, count, type)

#define WRAP_BLOCKING(suffix, WHERE)                                                               \
    WRAP_WITH_STATUS(File_read##suffix, WHERE(), WHERE##_ARGUMENTS, ENTER,                         \
                     operation_done(&call, READ, status))                                          \
    WRAP_AROUND(File_write##suffix, WITH(WHERE(const), MPI_Status *status),                        \
                WITH(WHERE##_ARGUMENTS, status), ENTER, operation_done(&call, WRITE, NULL))
#define WRAP_IMMEDIATE(suffix, WHERE)                                                              \
    WRAP_AROUND(File_iread##suffix, WITH(WHERE(), MPI_Request *request),                           \
                WITH(WHERE##_ARGUMENTS, request), ENTER, request_started(&call, *request, READ))   \
    WRAP_AROUND(File_iwrite##suffix, WITH(WHERE(const), MPI_Request *request),                     \
                WITH(WHERE##_ARGUMENTS, request), ENTER, request_started(&call, *request, WRITE))
#define WRAP_SPLIT(suffix, WHERE)                                                                  \
    WRAP_AROUND(File_read##suffix##_begin, WHERE(), WHERE##_ARGUMENTS, ENTER,                      \
                begin_read(&call, file, READ))                                                     \
    WRAP_AROUND(File_write##suffix##_begin, WHERE(const), WHERE##_ARGUMENTS, ENTER,                \
                operation_done(&call, WRITE, NULL))

WRAP_BLOCKING(, HERE)        WRAP_IMMEDIATE(, HERE)
WRAP_BLOCKING(_at, AT)       WRAP_IMMEDIATE(_at, AT)
WRAP_BLOCKING(_shared, HERE) WRAP_IMMEDIATE(_shared, HERE)
WRAP_BLOCKING(_all, HERE)    WRAP_IMMEDIATE(_all, HERE)  WRAP_SPLIT(_all, HERE)
WRAP_BLOCKING(_at_all, AT)   WRAP_IMMEDIATE(_at_all, AT) WRAP_SPLIT(_at_all, AT)
WRAP_BLOCKING(_ordered, HERE)                            WRAP_SPLIT(_ordered, HERE)

#ifndef LARGE_COUNTS
#define WRAP_END(name)                                                                             \
    WRAP_WITH_STATUS(name, (MPI_File file, void *buffer), (file, buffer), ,                        \
                     end_read(&call, file, status))

WRAP_END(File_read_all_end)
WRAP_END(File_read_at_all_end)
WRAP_END(File_read_ordered_end)
#endif
    // clang-format on
