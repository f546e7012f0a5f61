/* Tests and probes that find nothing. Programs make millions, so a run of them is only counted, in
 * the thread's state and in the trace. What it waits for is noted once it has lasted a while. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_POLLS_H
#define LIBSSRT_CAPTURE_MPI_PART_POLLS_H

#include "libssrt/capture/mpi/part/call.h"

enum { POLLS_LONG_TICKS = 1 << 24 };

/* For a call that succeeded. Gives the run if the caller should add what it polled, or NULL. */
SSRT_INLINE struct format_mpi_polls *poll_failed(struct call *call) {
    struct format_mpi_thread *shown = thread_of(call->recorder)->shown;
    struct format_mpi_polls *polls = &shown->polls;
    uint64_t count = polls->count;
    call->folded = true;
    if (!SSRT_LIKELY(count)) {
        polls->first = call_step(call, FORMAT_MPI_OTHER, 0, 0, 0);
        polls->awaited = call->start;
        polls->probe_count = polls->flags = 0;
        shown->busy_ns = 0;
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
