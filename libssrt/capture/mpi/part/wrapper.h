/* Defines the macros with which typed wrappers are written:
 *
 *     int WRAPPER(Send)(const void *buffer, count_type count, ...) {
 *         BEGIN(Send);
 *         if (FORWARD(buffer, count, ...))
 *             ... record what it moved, through `call` ...
 *         return END();
 *     }
 *
 * The files under transfers/ are compiled twice. With LARGE_COUNTS defined, Send means
 * MPI_Send_c. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_WRAPPER_H
#define LIBSSRT_CAPTURE_MPI_PART_WRAPPER_H

#include "libssrt/capture/mpi/part/fast_path.h"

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

/* These declarations make the compiler check each wrapper against mpi.h. CALLS_MPI4 is left out
 * because the libraries' headers disagree on a const there. Those wrappers share their source with
 * large-count ones, which are checked. */
#define DECLARE_GENERIC(name)
#ifdef STANDARD_ABI
#define DECLARE_TYPED(name)
#else
#define DECLARE_TYPED(name) __typeof__(PMPI_##name) wrap_##name;
#endif
#define DECLARE(name, fortran, arguments, wrapper, classes) DECLARE_##wrapper(name)
CALLS_MPI3(DECLARE)
#if MPI_VERSION >= 4
CALLS_SESSIONS(DECLARE)
CALLS_LARGE(DECLARE)
#endif

#define CALL_OF(name) &call, WRAPPED(name), (uintptr_t)__builtin_return_address(0)
#define TARGET_OF(name) library.host.targets[slot_of(WRAPPED(name), ENTRY_PROFILING)]
#define DECLARE_CALL(name)                                                                         \
    typedef __typeof__(&WRAPPER(name)) target_type;                                                \
    int result;                                                                                    \
    struct call call
#define START(name)                                                                                \
    call_begin(CALL_OF(name), TARGET_OF(name));                                                    \
    if (HAS_FAST_PATH(WRAPPED(name)) && call.recorder && !call.outer)                              \
    fast_path_enable(call.recorder, call.id, call.caller)
#define BEGIN(name)                                                                                \
    DECLARE_CALL(name);                                                                            \
    START(name)
#define TARGET ((target_type)call.target)
#define FORWARD(...)                                                                               \
    (call_forward(&call), result = TARGET(__VA_ARGS__), call_returned(&call, result))
#define END() (call_end(&call), result)

#define END_WITH(succeeded, success, failure, clean_up)                                            \
    if (succeeded) {                                                                               \
        SPREAD success;                                                                            \
    } else {                                                                                       \
        SPREAD failure;                                                                            \
    }                                                                                              \
    clean_up;                                                                                      \
    return END()

/* A wrapper's body after DECLARE_CALL. `forward` is an expression such as FORWARD(...). Every
 * argument except `name`, `forward` and `clean_up` must be in parentheses. */
#define STEPS(name, arguments, before, forward, success, failure, clean_up)                        \
    if (HAS_FAST_PATH(WRAPPED(name)) && fast_path_begin(CALL_OF(name))) {                          \
        SPREAD before;                                                                             \
        call_forward(&call);                                                                       \
        result = ((target_type)TARGET_OF(name))arguments;                                          \
        if (fast_path_returned(&call, result, false)) {                                            \
            END_WITH(true, success, (), clean_up);                                                 \
        }                                                                                          \
        if (fast_path_returned(&call, result, true)) {                                             \
            END_WITH(true, success, (), clean_up);                                                 \
        }                                                                                          \
        call.is_fast = false;                                                                      \
        END_WITH(call_returned(&call, result), success, failure, clean_up);                        \
    }                                                                                              \
    START(name);                                                                                   \
    SPREAD before;                                                                                 \
    END_WITH(forward, success, failure, clean_up)

/* Defines a whole wrapper from its steps. */
#define WRAP_STEPS(name, parameters, arguments, before, forward, success, failure, clean_up)       \
    int WRAPPER(name) parameters {                                                                 \
        DECLARE_CALL(name);                                                                        \
        STEPS(name, arguments, before, forward, success, failure, clean_up);                       \
    }

/* Defines a wrapper from one statement to run before the call, and further statements to run after
 * it succeeds. */
#define WRAP_AROUND(name, parameters, arguments, before, ...)                                      \
    WRAP_STEPS(name, parameters, arguments, (before), FORWARD arguments, (__VA_ARGS__), (), )
#define WRAP(name, parameters, arguments, ...)                                                     \
    WRAP_AROUND(name, parameters, arguments, , __VA_ARGS__)

/* WITH appends items to a list in parentheses. */
#define SPREAD(...) __VA_ARGS__
#define WITH(list, ...) (SPREAD list, __VA_ARGS__)

/* Substitutes a local status if the program ignores it, because the wrapper needs to read it. */
#define NEED_STATUS(status)                                                                        \
    MPI_Status own_status;                                                                         \
    status = status == MPI_STATUS_IGNORE ? &own_status : status

/* Like WRAP_AROUND, for a call whose last parameter is a status that the wrapper reads. Leave that
 * parameter out of the lists. */
#define WRAP_WITH_STATUS(name, parameters, arguments, before, ...)                                 \
    WRAP_AROUND(name, WITH(parameters, MPI_Status *status), WITH(arguments, status),               \
                NEED_STATUS(status);                                                               \
                before, __VA_ARGS__)

#endif
