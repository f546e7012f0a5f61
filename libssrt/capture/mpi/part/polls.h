/* Records failed polls, which are tests and probes that find nothing. Programs make millions of
 * them, so a run of them is only counted, both in the thread's state and in the trace. What the run
 * waits for is noted once it has lasted a while.
 *
 * Reading the clock twice costs more than such a call. So once a thread has made very many in quick
 * succession, most are not timed, and get the mean time of those that are. That never happens in a
 * trace, nor at a site that cannot have a fast path. It also stops while more than a small share of
 * the thread's time has gone in pauses, which an untimed poll may have hidden. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_POLLS_H
#define LIBSSRT_CAPTURE_MPI_PART_POLLS_H

#include "libssrt/capture/mpi/part/wrapper.h"

enum { POLLS_LONG_TICKS = 1 << 24 };

void polls_update_timing(struct poll_timing *timing, bool in_run, uint64_t ticks, uint64_t now);

/* Replaces call_begin() for a poll that may go untimed. Returns false, having changed nothing, for
 * any other. */
SSRT_INLINE bool poll_begin_untimed(struct call *call, enum call_id id, uintptr_t caller) {
    if (!(call_classes[id] & CLASS_POLLS) || !fast_path_find(call, id, caller))
        return false;
    struct mpi_thread *thread = thread_of(call->recorder);
    if (!SSRT_LIKELY(thread->timing.skipped < thread->timing.untimed) ||
        !SSRT_LIKELY(thread->published->polls.count))
        return false;
    thread->inside = (uintptr_t)__builtin_dwarf_cfa();
    return true;
}

/* Counts and ends an untimed poll that found nothing. Returns false if the poll needs the full path
 * after all. */
SSRT_INLINE bool poll_end_untimed(const struct call *call) {
    struct ssrt_recorder *recorder = call->recorder;
    if (!ssrt_is_up_to_date(recorder, 0))
        return false;
    struct format_row *row =
        rows_find(recorder, &call->site->call_row, FORMAT_TABLE_MPI_CALLS, call->stack, call->id);
    if (!SSRT_LIKELY(row))
        return false;
    struct mpi_thread *thread = thread_of(recorder);
    rows_add_one(&rows_values(row, FORMAT_TABLE_MPI_CALLS)[FORMAT_CALLS_COUNT],
                 thread->timing.estimate);
    recorder->events++;
    thread->published->polls.count++;
    thread->timing.skipped++;
    thread->inside = 0;
    return true;
}

/* Replaces call_returned() for a call that may be a poll. */
SSRT_INLINE bool poll_returned(struct call *call, int result, bool is_untimed) {
    if (!(call_classes[call->id] & CLASS_POLLS) || !SSRT_LIKELY(call->recorder))
        return call_returned(call, result);
    struct mpi_thread *thread = thread_of(call->recorder);
    uint64_t now = ssrt_ticks();
    if (is_untimed) {
        call->is_fast = false;
        call->start = now - thread->timing.estimate;
        thread->timing.untimed_ticks -= thread->timing.estimate; /* `spent` gets this one */
        thread->timing.skipped++;
    }
    if (!library.host.traces)
        polls_update_timing(&thread->timing, thread->published->polls.count, now - call->start,
                            now);
    call_stop(call, now);
    if (thread->timing.untimed && !call->outer)
        fast_path_enable(call->recorder, call->id, call->caller);
    return call_succeeded(call, result);
}

/* Like WRAP_STEPS, for a call that may be a poll. `found` is evaluated only if the call succeeded.
 */
#define WRAP_MAY_POLL(name, parameters, arguments, before, found, success, failure, clean_up)      \
    int WRAPPER(name) parameters {                                                                 \
        DECLARE_CALL(name);                                                                        \
        if (poll_begin_untimed(CALL_OF(name))) {                                                   \
            SPREAD before;                                                                         \
            result = ((target_type)TARGET_OF(name))arguments;                                      \
            if (SSRT_LIKELY(result == MPI_SUCCESS && !(found)) && poll_end_untimed(&call)) {       \
                clean_up;                                                                          \
                return result;                                                                     \
            }                                                                                      \
            END_WITH(poll_returned(&call, result, true), success, failure, clean_up);              \
        }                                                                                          \
        STEPS(                                                                                     \
            name, arguments, before,                                                               \
            (call_forward(&call), result = TARGET arguments, poll_returned(&call, result, false)), \
            success, failure, clean_up);                                                           \
    }

/* Adds a poll that returned success but found nothing to the current run. Returns the run if it has
 * lasted so long that the caller should note what it polled, or else NULL. */
SSRT_INLINE struct format_mpi_polls *poll_failed(struct call *call) {
    struct format_mpi_thread *published = thread_of(call->recorder)->published;
    struct format_mpi_polls *polls = &published->polls;
    uint64_t count = polls->count;
    call->folded = true;
    if (!SSRT_LIKELY(count)) {
        polls->first = call_step(call, FORMAT_MPI_OTHER, 0, 0, 0);
        polls->awaited = call->start;
        polls->probe_count = polls->flags = 0;
        published->busy_ns = 0;
    }
    polls->last_ticks = call->end;
    __atomic_store_n(&polls->count, count + 1, __ATOMIC_RELEASE);
    return SSRT_LIKELY(call->end - polls->awaited < POLLS_LONG_TICKS) ? NULL : polls;
}

static inline void polls_add_probe(struct format_mpi_polls *polls, struct format_mpi_step probe) {
    uint32_t count = polls->probe_count;
    for (const struct format_mpi_step *seen = polls->probes; seen < polls->probes + count; seen++)
        if (seen->comm == probe.comm && seen->peer == probe.peer && seen->tag == probe.tag)
            return;
    if (count == FORMAT_MPI_PROBES) {
        polls->flags |= FORMAT_MPI_POLLS_MORE_PROBES;
        return;
    }
    polls->probes[count] = probe;
    __atomic_store_n(&polls->probe_count, count + 1, __ATOMIC_RELEASE);
}

#endif
