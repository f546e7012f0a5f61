/* How a typed wrapper is written:
 *
 *     int WRAPPER(Send)(const void *buffer, count_type count, ...) {
 *         BEGIN(Send);
 *         if (FORWARD(buffer, count, ...))
 *             ... what it moved, through `call` ...
 *         return END();
 *     }
 *
 * The files under transfers/ are compiled twice: with LARGE_COUNTS, Send means MPI_Send_c. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_WRAPPER_H
#define LIBSSRT_CAPTURE_MPI_PART_WRAPPER_H

#include "libssrt/capture/mpi/part/call.h"

#ifdef LARGE_COUNTS
typedef MPI_Count count_type;
typedef MPI_Aint offset_type;
#define WRAPPER(name) wrap_##name##_c
#define WRAPPED(name) CALL_##name##_c
#else
typedef int count_type;
typedef int offset_type;
#define WRAPPER(name) wrap_##name
#define WRAPPED(name) CALL_##name
#endif

/* With these declarations the compiler holds the wrappers to mpi.h. CALLS_MPI4 is left out:
 * headers disagree on a const there, and its wrappers share their text with large-count ones. */
#define DECLARE_BLIND(name)
#define DECLARE_TYPED(name) __typeof__(PMPI_##name) wrap_##name;
#define DECLARE(name, fortran, arguments, wrapper, classes) DECLARE_##wrapper(name)
CALLS_MPI3(DECLARE)
#if MPI_VERSION >= 4
CALLS_SESSIONS(DECLARE)
CALLS_LARGE(DECLARE)
#endif

#define BEGIN(name)                                                                                \
    typedef __typeof__(&WRAPPER(name)) target_type;                                                \
    int result;                                                                                    \
    struct call call;                                                                              \
    call_begin(&call, WRAPPED(name), (uintptr_t)__builtin_return_address(0),                       \
               library.host.targets[slot_of(WRAPPED(name), ENTRY_PROFILING)],                      \
               call_classes[WRAPPED(name)] & CLASS_POLLS)
#define TARGET ((target_type)call.target)
#define FORWARD(...)                                                                               \
    (call_forward(&call), result = TARGET(__VA_ARGS__), call_returned(&call, result))
#define END() (call_end(&call), result)

/* A whole wrapper, with a statement for before the call and more for after its success.
 * `parameters` and `arguments` are in parentheses. */
#define WRAP_AROUND(name, parameters, arguments, before, ...)                                      \
    int WRAPPER(name) parameters {                                                                 \
        BEGIN(name);                                                                               \
        before;                                                                                    \
        if (FORWARD arguments) {                                                                   \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        return END();                                                                              \
    }
#define WRAP(name, parameters, arguments, ...)                                                     \
    WRAP_AROUND(name, parameters, arguments, , __VA_ARGS__)

/* Adds to a list in parentheses. */
#define SPREAD(...) __VA_ARGS__
#define WITH(list, ...) (SPREAD list, __VA_ARGS__)

/* The status for a call to fill: we need one even where the program does not. */
#define NEED_STATUS(status)                                                                        \
    MPI_Status own_status;                                                                         \
    status = status == MPI_STATUS_IGNORE ? &own_status : status

/* WRAP_AROUND for a call whose last parameter, not listed, is a status that we read. */
#define WRAP_WITH_STATUS(name, parameters, arguments, before, ...)                                 \
    WRAP_AROUND(name, WITH(parameters, MPI_Status *status), WITH(arguments, status),               \
                NEED_STATUS(status);                                                               \
                before, __VA_ARGS__)

#endif
