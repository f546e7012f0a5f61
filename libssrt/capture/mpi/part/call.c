#include "libssrt/capture/mpi/part/call.h"

#include <string.h>

static bool is_inner(struct ssrt_recorder *recorder, uintptr_t caller) {
    struct mpi_thread *thread = thread_of(recorder);
    if (thread->unloads != recorder->unloads) {
        memset(thread->ranges, 0, sizeof thread->ranges);
        thread->unloads = recorder->unloads;
    }
    for (const struct code_range *range = thread->ranges; range < thread->ranges + THREAD_RANGES;
         range++)
        if (caller - range->start < range->size)
            return range->inner;
    struct code_range range = library.host.classify(caller);
    thread->ranges[thread->next_range++ % THREAD_RANGES] = range;
    return range.inner;
}

static void interrupt(struct mpi_thread *thread, uintptr_t frame) {
    const struct format_mpi_current *outer = format_mpi_current_of(thread->shown);
    if (outer && format_mpi_inside(thread->shown) && thread->interruptions < THREAD_INTERRUPTIONS)
        thread->interrupted[thread->interruptions++] = (struct interruption){frame, *outer};
}

struct call_origin call_nested(struct ssrt_recorder *recorder, enum call_id id, uintptr_t frame,
                               struct call_origin origin) {
    struct mpi_thread *thread = thread_of(recorder);
    if (!thread->shown)
        state_thread_begin(recorder);
    if (thread->relay.caller) {
        origin = (struct call_origin){thread->relay.caller, thread->relay.target};
        thread->relay.caller = 0;
    }
    if (frame >= thread->inside) {
        /* Stacks grow down, so whatever was under way has been abandoned. */
        thread->inside = thread->interruptions = 0;
        thread->announced.caller = 0;
    } else if (thread->announced.caller && thread->announced.call == id) {
        origin.caller = thread->announced.caller;
        thread->announced.caller = 0;
    } else if (is_inner(recorder, origin.caller)) {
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
        thread->shown->polls.count = 0;
        call_publish(thread->shown, last->call);
    }
}
