/* Exports the part, and dispatches the calls that do not go straight to a typed wrapper: generic
 * calls, calls from Fortran, and C calls that another tool wraps. */
#include "libssrt/capture/mpi/part/call.h"
#include "libssrt/capture/mpi/part/handlers.h"
#include "libssrt/capture/mpi/part/wrappers/generic.h"
#include "libssrt/capture/mpi/part/wrappers/lifecycle.h"

#include <string.h>

#define DECLARE_GENERIC(name)
#define DECLARE_TYPED(name) void wrap_##name(void);
#define DECLARE(name, fortran, arguments, wrapper, classes) DECLARE_##wrapper(name)
CALLS(DECLARE)

#define WRAPPER_GENERIC(name) NULL,
#define WRAPPER_TYPED(name) wrap_##name,
#define WRAPPER_OF(name, fortran, arguments, wrapper, classes) WRAPPER_##wrapper(name)
static const mpi_function wrappers[CALL_COUNT] = {CALLS(WRAPPER_OF)};

/* A Fortran call may also pass an error code and the lengths of two strings. */
enum { FORTRAN_EXTRA_ARGUMENTS = 3 };

/* Runs the typed wrapper, and makes it call the other tool's function in place of the library's. */
static uintptr_t through_tool(enum call_id id, mpi_function tool,
                              const struct arch_arguments *arguments) {
    struct ssrt_recorder *recorder = ssrt_recorder(MODULE_MPI);
    if (recorder) {
        thread_of(recorder)->via_tool.target = tool;
        thread_of(recorder)->via_tool.caller = arguments->return_address;
    }
    return arch_invoke(recorder ? wrappers[id] : tool, arguments, library.host.calls[id].arguments);
}

/* Calls the library's Fortran binding, which converts the arguments and calls the C function, often
 * among others. That function's wrapper counts the call, at the site that is saved here. A call
 * that never reaches C is counted here. */
static uintptr_t call_from_fortran(enum call_id id, mpi_function binding,
                                   const struct arch_arguments *arguments) {
    unsigned count = library.host.calls[id].arguments + FORTRAN_EXTRA_ARGUMENTS;
    struct call call;
    if (!call_open(&call, id, arguments->return_address, binding))
        return arch_invoke(binding, arguments, count);
    struct mpi_thread *thread = thread_of(call.recorder);
    struct fortran_call outer = thread->from_fortran;
    thread->from_fortran = (struct fortran_call){call.caller, id};
    call.start = ssrt_ticks();
    uintptr_t result = arch_invoke(binding, arguments, count);
    if (thread->from_fortran.caller) {
        call_returned(&call, MPI_SUCCESS);
        call_publish_plain(&call);
        call_record(&call);
    }
    thread->from_fortran = outer;
    call_leave(&call);
    return result;
}

static uintptr_t dispatch(unsigned slot, struct arch_arguments *arguments) {
    enum call_id id = slot / ENTRY_COUNT;
    mpi_function target = library.host.targets[slot];
    if (handlers_made_by(id))
        arguments->registers[0] = handlers_proxy(arguments->registers[0]);
    if (slot % ENTRY_COUNT >= ENTRY_FORTRAN)
        return call_from_fortran(id, target, arguments);
    return wrappers[id] ? through_tool(id, target, arguments) : generic_call(id, target, arguments);
}

static void after_fork(void) {
    memset(rows_named, 0, sizeof rows_named);
    state_after_fork();
    lifecycle_record_library();
}

SSRT_PRIVATE const struct mpi_part ssrt_mpi_part = {library_start, after_fork, wrappers, dispatch};
