/* The wrappers of the calls that start, control and end MPI. They also report these events to
 * libssrt. */
#define SHARE_STEPS
#include "libssrt/capture/mpi/part/wrappers/lifecycle.h"

#include "libssrt/capture/mpi/part/requests.h"
#include "libssrt/capture/mpi/part/wrapper.h"
#include "libssrt/sdk/module.h"

#include <errno.h>
#include <string.h>

static bool has_reported_rank, has_sessions;
static char version[MPI_MAX_LIBRARY_VERSION_STRING];

void lifecycle_record_library(void) {
    if (!version[0])
        return;
    ssrt_record_for_process(FORMAT_RECORD_MPI_LIBRARY,
                            &(struct format_mpi_library_record){format_text_of(library.host.family),
                                                                {version, strcspn(version, "\n")}});
}

/* Runs after each call that has started MPI, whether or not that call is counted. */
static void started(bool session) {
    int saved_errno = errno, level = MPI_THREAD_MULTIPLE, rank, size, length;
    has_sessions |= session;
    if (!has_sessions)
        library.Query_thread(&level);
    library.one_at_a_time = level != MPI_THREAD_MULTIPLE;
    state_started();
    library.host.redirect_imports();
    if (!__atomic_load_n(&has_reported_rank, __ATOMIC_RELAXED) && ranks_own(&rank, &size) &&
        !__atomic_exchange_n(&has_reported_rank, true, __ATOMIC_RELAXED)) {
        ssrt_mpi_rank(rank, size);
        library.Get_library_version(version, &length);
        lifecycle_record_library();
    }
    errno = saved_errno;
}

static void name_predefined(const struct call *call, MPI_Comm handle, const char *name) {
    struct membership membership = comm_members(handle);
    membership.id =
        handle == library.world ? FORMAT_MPI_WORLD_ID : identity_counted(0, &membership);
    struct comm *comm = comm_begin(call, &comms, handle_key(handle), membership, FORMAT_MPI_COMM);
    identity_set_name(&comm->identity, name);
}

static void world_started(const struct call *call) {
    started(false);
    if (!call->recorder)
        return;
    int saved_errno = errno;
    name_predefined(call, library.world, "MPI_COMM_WORLD");
    name_predefined(call, library.self, "MPI_COMM_SELF");
    state_set_phase(0, FORMAT_MPI_OPEN);
    errno = saved_errno;
}

static void session_started(const struct call *call, MPI_Session session) {
    if (call->caller) {
        ranks_session_opened(session);
        state_set_phase(state_session_opened(session), FORMAT_MPI_OPEN);
    }
    started(true);
}

static void publish_finalize(struct call *call, uint64_t comm, uint32_t session) {
    call_publish(call, (struct format_mpi_current){.step = call_step(call, FORMAT_MPI_FINALIZE,
                                                                     comm, FORMAT_MPI_UNKNOWN, 0),
                                                   .detail = session});
}

/* Sends what may be the thread's last call down the slow path, which updates the series. */
static void complete_series(const struct call *call) {
    if (call->recorder)
        call->recorder->due_ticks = 1;
}

/* The call is counted only once the rank is known, so that a rank that -ranks leaves out records
 * nothing. */
#define WRAP_START(name, parameters, arguments, ...)                                               \
    int WRAPPER(name) parameters {                                                                 \
        ssrt_mpi_enter(true);                                                                      \
        BEGIN(name);                                                                               \
        state_starting();                                                                          \
        call_forward(&call);                                                                       \
        result = TARGET arguments;                                                                 \
        if (result == MPI_SUCCESS) {                                                               \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        ssrt_mpi_leave();                                                                          \
        call_returned(&call, result);                                                              \
        return END();                                                                              \
    }

// clang-format off
WRAP_START(Init, (int *argc, char ***argv), (argc, argv), world_started(&call))
WRAP_START(Init_thread, (int *argc, char ***argv, int required, int *provided),
           (argc, argv, required, provided), world_started(&call))
WRAP_START(Session_init, (MPI_Info info, MPI_Errhandler handler, MPI_Session *session),
           (info, handler, session), session_started(&call, *session))
// clang-format on

int WRAPPER(Finalize)(void) {
    BEGIN(Finalize);
    struct operation collective =
        collective_count(&call, COMM_KNOWN(library.world), FORMAT_MPI_UNKNOWN);
    publish_finalize(&call, collective.comm, 0);
    state_set_phase(0, FORMAT_MPI_CLOSING);
    ssrt_mpi_enter(false);
    result = TARGET();
    ssrt_mpi_leave();
    state_set_phase(0, FORMAT_MPI_CLOSED);
    complete_series(&call);
    if (call_returned(&call, result))
        operation_done(&call, collective, NULL);
    return END();
}

int WRAPPER(Session_finalize)(MPI_Session *session) {
    BEGIN(Session_finalize);
    uint32_t number = session && call.caller ? state_session_number(*session) : 0;
    if (session)
        ranks_session_closing(*session);
    if (number) {
        publish_finalize(&call, 0, number);
        state_set_phase(number, FORMAT_MPI_CLOSING);
    }
    ssrt_mpi_enter(false);
    result = TARGET(session);
    ssrt_mpi_leave();
    if (number)
        state_set_phase(number, FORMAT_MPI_CLOSED);
    complete_series(&call);
    call_returned(&call, result);
    return END();
}

/* MPI_Abort is counted before the real call, which does not return. */
int WRAPPER(Abort)(MPI_Comm comm, int code) {
    BEGIN(Abort);
    call_forward(&call);
    call_returned(&call, MPI_SUCCESS);
    call_record(&call);
    if (call.recorder)
        ssrt_mpi_abort(code);
    result = TARGET(comm, code);
    call_leave(&call);
    return result;
}

int WRAPPER(Pcontrol)(int level, void *a, void *b, void *c, void *d, void *e) {
    BEGIN(Pcontrol);
    result = ((int (*)(int, ...))(mpi_function)TARGET)(level, a, b, c, d, e);
    call_returned(&call, result);
    call_end(&call);
    /* A call without a caller comes from another tool, which is passing on a call that was already
     * handled here. */
    if (call.caller)
        ssrt_mpi_pcontrol(level);
    return result;
}
