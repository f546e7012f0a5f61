/* Tests and probes that find nothing. Programs make millions, so a run of them is only counted, in
 * the thread's state and in the trace. What it waits for is noted once it has lasted a while.
 *
 * Two clock reads cost more than such a call. So outside a trace, once a thread has made very many
 * in quick succession, most take the mean time of those that are timed. That stops while more than
 * a small share of the thread's time has gone in pauses that an untimed poll may have hidden. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_POLLS_H
#define LIBSSRT_CAPTURE_MPI_PART_POLLS_H

#include "libssrt/capture/mpi/part/wrapper.h"

enum { POLLS_LONG_TICKS = 1 << 24 };

void polls_update_timing(struct poll_timing *timing, bool in_run, uint64_t ticks, uint64_t now);

/* Ends an untimed poll that found nothing; false if it must take the long way. */
SSRT_INLINE bool poll_skipped(const struct call *call) {
    struct ssrt_recorder *recorder = call->recorder;
    if (!SSRT_LIKELY(ssrt_ready(recorder, 0)))
        return false;
    struct format_row *row = rows_find(recorder, FORMAT_TABLE_MPI_CALLS, call->stack, call->id);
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

/* call_returned() for a call that may be a poll. */
SSRT_INLINE bool poll_returned(struct call *call, int result) {
    if (!(call_classes[call->id] & CLASS_POLLS) || !SSRT_LIKELY(call->recorder))
        return call_returned(call, result);
    struct mpi_thread *thread = thread_of(call->recorder);
    uint64_t now = ssrt_ticks();
    if (call->untimed) {
        call->start = now - thread->timing.estimate;
        thread->timing.skipped++;
    }
    if (!library.host.traces)
        polls_update_timing(&thread->timing, thread->published->polls.count, now - call->start,
                            now);
    call_stop(call, now);
    return call_succeeded(call, result);
}

/* FORWARD for such a call, which may also clean up and return from the wrapper. `found` is
 * evaluated only after success. */
#define POLL(arguments, found, clean_up)                                                           \
    ({                                                                                             \
        call_forward(&call);                                                                       \
        result = TARGET arguments;                                                                 \
        if (call.untimed && SSRT_LIKELY(result == MPI_SUCCESS && !(found)) &&                      \
            poll_skipped(&call)) {                                                                 \
            clean_up;                                                                              \
            return result;                                                                         \
        }                                                                                          \
        poll_returned(&call, result);                                                              \
    })

#define WRAP_MAY_POLL(name, parameters, arguments, before, found, success, failure, clean_up)      \
    WRAP_STEPS(name, parameters, arguments, before, (POLL(arguments, found, clean_up)), success,   \
               failure, clean_up)

/* For a call that succeeded. Gives the run if the caller should add what it polled, or NULL. */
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
