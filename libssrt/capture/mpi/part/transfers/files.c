/* The wrappers of MPI-IO's reads and writes. */
#define SHARE_STEPS
#include "libssrt/capture/mpi/part/requests.h"
#include "libssrt/capture/mpi/part/types.h"
#include "libssrt/capture/mpi/part/wrapper.h"

static void begin_read(const struct call *call, MPI_File file, struct operation operation) {
    struct request *request = request_of_file(file);
    if (!request)
        return;
    request->operation = operation;
    request_activate(call, request);
}

// clang-format off
#define READ                                                                                       \
    ((struct operation){.kind = OPERATION_READ, .bytes.received = type_bytes(&call, count, type)})
#define WRITE                                                                                      \
    ((struct operation){.kind = OPERATION_WRITE, .bytes.sent = type_bytes(&call, count, type)})

/* The two ways to say where in the file. */
#define HERE(qualifier) (MPI_File file, qualifier void *buffer, count_type count, MPI_Datatype type)
#define HERE_ARGUMENTS (file, buffer, count, type)
#define AT(qualifier)                                                                              \
    (MPI_File file, MPI_Offset offset, qualifier void *buffer, count_type count, MPI_Datatype type)
#define AT_ARGUMENTS (file, offset, buffer, count, type)

#define WRAP_BLOCKING(suffix, WHERE)                                                               \
    WRAP_WITH_STATUS(File_read##suffix, WHERE(), WHERE##_ARGUMENTS,                                \
                     operation_done(&call, READ, status))                                          \
    WRAP(File_write##suffix, WITH(WHERE(const), MPI_Status *status),                               \
         WITH(WHERE##_ARGUMENTS, status), operation_done(&call, WRITE, NULL))
#define WRAP_IMMEDIATE(suffix, WHERE)                                                              \
    WRAP(File_iread##suffix, WITH(WHERE(), MPI_Request *request),                                  \
         WITH(WHERE##_ARGUMENTS, request), request_started(&call, *request, READ))                 \
    WRAP(File_iwrite##suffix, WITH(WHERE(const), MPI_Request *request),                            \
         WITH(WHERE##_ARGUMENTS, request), request_started(&call, *request, WRITE))
#define WRAP_SPLIT(suffix, WHERE)                                                                  \
    WRAP(File_read##suffix##_begin, WHERE(), WHERE##_ARGUMENTS, begin_read(&call, file, READ))     \
    WRAP(File_write##suffix##_begin, WHERE(const), WHERE##_ARGUMENTS,                              \
         operation_done(&call, WRITE, NULL))

WRAP_BLOCKING(, HERE)        WRAP_IMMEDIATE(, HERE)
WRAP_BLOCKING(_at, AT)       WRAP_IMMEDIATE(_at, AT)
WRAP_BLOCKING(_shared, HERE) WRAP_IMMEDIATE(_shared, HERE)
WRAP_BLOCKING(_all, HERE)    WRAP_IMMEDIATE(_all, HERE)  WRAP_SPLIT(_all, HERE)
WRAP_BLOCKING(_at_all, AT)   WRAP_IMMEDIATE(_at_all, AT) WRAP_SPLIT(_at_all, AT)
WRAP_BLOCKING(_ordered, HERE)                            WRAP_SPLIT(_ordered, HERE)
// clang-format on

#ifndef LARGE_COUNTS
                static void end_read(const struct call *call, MPI_File file,
                                     const MPI_Status *status) {
    struct request *request = request_of_file(file);
    if (!request || !request->started_ticks)
        return;
    request_finished(call, request, status);
    request->started_ticks = 0;
}

#define WRAP_END(name)                                                                             \
    WRAP_WITH_STATUS(name, (MPI_File file, void *buffer), (file, buffer),                          \
                     end_read(&call, file, status))

WRAP_END(File_read_all_end)
WRAP_END(File_read_at_all_end)
WRAP_END(File_read_ordered_end)
#endif
