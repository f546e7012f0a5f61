#include "libssrt/capture/mpi/part/call.h"

#include <string.h>

static bool is_internal_call(struct ssrt_recorder *recorder, uintptr_t caller) {
    struct mpi_thread *thread = thread_of(recorder);
    if (thread->unloads != recorder->unloads) {
        memset(thread->ranges, 0, sizeof thread->ranges);
        thread->unloads = recorder->unloads;
    }
    for (const struct code_range *range = thread->ranges; range < thread->ranges + THREAD_RANGES;
         range++)
        if (caller - range->start < range->size)
            return range->is_internal;
    struct code_range range = library.host.classify(caller);
    thread->ranges[thread->next_range++ % THREAD_RANGES] = range;
    return range.is_internal;
}

static void interrupt(struct mpi_thread *thread, uintptr_t frame) {
    const struct format_mpi_current *outer = format_mpi_current_of(thread->published);
    if (outer && format_mpi_inside(thread->published) &&
        thread->interruptions < THREAD_INTERRUPTIONS)
        thread->interrupted[thread->interruptions++] = (struct interruption){frame, *outer};
}

struct call_origin call_nested(struct ssrt_recorder *recorder, enum call_id id, uintptr_t frame,
                               struct call_origin origin) {
    struct mpi_thread *thread = thread_of(recorder);
    if (!thread->published)
        state_thread_begin(recorder);
    if (thread->via_tool.caller) {
        origin = (struct call_origin){thread->via_tool.caller, thread->via_tool.target};
        thread->via_tool.caller = 0;
    }
    if (frame >= thread->inside) {
        /* This frame is not below the call in progress. Stacks grow down, so that call was
         * abandoned. */
        thread->inside = thread->interruptions = 0;
        thread->from_fortran.caller = 0;
    } else if (thread->from_fortran.caller && thread->from_fortran.call == id) {
        origin.caller = thread->from_fortran.caller;
        thread->from_fortran.caller = 0;
    } else if (is_internal_call(recorder, origin.caller)) {
        origin.caller = 0;
    } else {
        interrupt(thread, frame);
    }
    return origin;
}

void call_resume(struct mpi_thread *thread, uintptr_t frame) {
    while (thread->interruptions && thread->interrupted[thread->interruptions - 1].by <= frame) {
        const struct interruption *last = &thread->interrupted[--thread->interruptions];
        if (last->by != frame)
            continue;
        thread->published->polls.count = 0;
        call_store_current(thread->published, last->call);
    }
}

bool call_catch_up(struct ssrt_recorder *recorder, uint64_t start, uint64_t end, uint64_t ticks) {
    bool ready = ssrt_recorder_catch_up(recorder, end);
    mpi_thread_update_series(recorder, start, end, ticks);
    return ready;
}
