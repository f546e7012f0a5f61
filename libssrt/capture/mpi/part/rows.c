#include "libssrt/capture/mpi/part/rows.h"

#include "libssrt/capture/mpi/stubs.h"

#include <errno.h>
#include <string.h>

bool rows_named[CALL_COUNT];

void rows_record_name(enum call_id id) {
    char name[STUBS_NAME_SIZE];
    stpcpy(stpcpy(name, "MPI_"), library.host.calls[id].name);
    ssrt_record_for_process(FORMAT_RECORD_MPI_CALL,
                            &(struct format_mpi_call_record){id, format_text_of(name)});
    __atomic_store_n(&rows_named[id], true, __ATOMIC_RELEASE);
}

/* A call site that is new to the thread may lie in an object that was loaded after MPI started,
 * whose imports have not been redirected yet. */
static void notice_site(struct mpi_thread *thread, uint32_t stack, uintptr_t caller) {
    if (!caller || stack <= thread->newest_stack)
        return;
    thread->newest_stack = stack;
    int saved_errno = errno;
    library.host.redirect_imports_at(caller);
    errno = saved_errno;
}

void rows_count_new(struct ssrt_recorder *recorder, enum call_id id, uint32_t stack,
                    uintptr_t caller, uint64_t ticks, uint64_t sent, uint64_t received) {
    rows_name(id);
    ssrt_count(
        recorder, FORMAT_TABLE_MPI_CALLS, stack, id,
        (uint64_t[]){caller != 0, ticks, caller ? ticks : UINT64_MAX, ticks, sent, received});
    notice_site((struct mpi_thread *)recorder->state, stack, caller);
}

void rows_count_span(struct ssrt_recorder *recorder, enum call_id id, uint32_t stack,
                     uintptr_t caller, uint64_t start, uint64_t end, uint64_t ticks, uint64_t sent,
                     uint64_t received) {
    struct format_span_record span = {FORMAT_TABLE_MPI_CALLS, 0, stack, id, start, end, ticks};
    rows_name(id);
    /* Where threads are in MPI at once, the others have recorded their calls up to the cut. */
    if (!ssrt_record_span(recorder, span) && library.one_at_a_time)
        ssrt_record_loss(span.start);
    if (!caller)
        return;
    ssrt_count(recorder, FORMAT_TABLE_MPI_CALLS, span.key0, span.key1,
               (uint64_t[]){1, 0, span.ticks, span.ticks, sent, received});
    notice_site((struct mpi_thread *)recorder->state, stack, caller);
}

void rows_count_new_message(struct ssrt_recorder *recorder, uint64_t peer, uint64_t class,
                            uint64_t bytes) {
    ssrt_count(recorder, FORMAT_TABLE_MPI_MESSAGES, peer, class, (uint64_t[]){1, bytes});
}
