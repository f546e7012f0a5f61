/* The life of one call, as every wrapper goes through it:
 *
 *     call_begin, the target, call_returned, what it moved, call_end
 *
 * A call is left alone if it is MPI's own: made, while another is under way on the thread, from the
 * code of the library, a binding or a tool. So the calls in a program's callbacks count, and a call
 * that a callback abandons by longjmp or a throw cannot hide the later ones. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_CALL_H
#define LIBSSRT_CAPTURE_MPI_PART_CALL_H

#include "libssrt/capture/mpi/part/library.h"
#include "libssrt/stack/stack.h"

/* The wrappers of short calls have every step inlined. A file of longer ones defines SHARE_STEPS
 * first, which makes its code several times smaller. */
#ifdef SHARE_STEPS
#define CALL_STEP static __attribute__((noinline, unused))
#else
#define CALL_STEP SSRT_INLINE
#endif

struct bytes {
    uint64_t sent, received;
};

/* It lives on the wrapper's stack. */
struct call {
    enum call_id id;
    uintptr_t caller;
    mpi_function target;
    struct ssrt_recorder *recorder; /* NULL for a call that is left alone */
    uintptr_t outer;                /* the thread's `inside` before it */
    uint64_t start, spent_before, ticks;
    bool recording; /* false while suspended: handles are followed, but nothing is counted */
    uint32_t stack;
    struct bytes bytes;
};

struct call_origin {
    uintptr_t caller; /* 0 for a call of MPI's own */
    mpi_function target;
};

extern bool call_named[CALL_COUNT] __attribute__((visibility("hidden")));
void call_record_name(enum call_id id);
struct call_origin call_nested(struct ssrt_recorder *recorder, enum call_id id, uintptr_t frame,
                               struct call_origin origin);

SSRT_INLINE struct mpi_thread *thread_of(struct ssrt_recorder *recorder) {
    return (struct mpi_thread *)recorder->state;
}

SSRT_INLINE void call_begin(struct call *call, enum call_id id, uintptr_t caller,
                            mpi_function target) {
    struct ssrt_recorder *recorder = ssrt_recorder(MODULE_MPI);
    uintptr_t frame = (uintptr_t)__builtin_dwarf_cfa();
    *call = (struct call){.id = id, .caller = caller, .target = target};
    if (!SSRT_LIKELY(recorder))
        return;
    struct mpi_thread *thread = thread_of(recorder);
    if (!SSRT_LIKELY(!(thread->inside | thread->relay.caller))) {
        struct call_origin origin =
            call_nested(recorder, id, frame, (struct call_origin){caller, target});
        call->caller = origin.caller;
        call->target = origin.target;
        if (!origin.caller)
            return;
        call->outer = thread->inside;
    }
    call->recorder = recorder;
    thread->inside = frame;
    call->spent_before = thread->spent;
    call->start = ssrt_ticks();
}

/* Stops the clock. True if the call is ours to follow, and has succeeded. */
CALL_STEP bool call_returned(struct call *call, int result) {
    struct ssrt_recorder *recorder = call->recorder;
    if (!SSRT_LIKELY(recorder))
        return false;
    uint64_t now = ssrt_ticks();
    struct mpi_thread *thread = thread_of(recorder);
    /* The counter may step back a little when the thread moves to another processor. */
    int64_t ticks = (int64_t)(now - call->start - (thread->spent - call->spent_before));
    call->ticks = ticks > 0 ? (uint64_t)ticks : 0;
    thread->spent += call->ticks;
    call->recording = ssrt_ready(recorder, now);
    if (SSRT_LIKELY(call->recording))
        call->stack = SSRT_LIKELY(library.host.depth <= 1)
                          ? ssrt_site(recorder, call->caller)
                          : ssrt_stack_of_caller(recorder, call->caller, library.host.depth).id;
    return SSRT_LIKELY(result == MPI_SUCCESS);
}

SSRT_INLINE void call_count(struct ssrt_recorder *recorder, enum call_id id, uint32_t stack,
                            const uint64_t *values) {
    if (!SSRT_LIKELY(__atomic_load_n(&call_named[id], __ATOMIC_RELAXED)))
        call_record_name(id);
    ssrt_count(recorder, FORMAT_TABLE_MPI_CALLS, stack, id, values);
}

CALL_STEP void call_record(const struct call *call) {
    if (!SSRT_LIKELY(call->recording))
        return;
    uint64_t ticks = call->ticks;
    call_count(call->recorder, call->id, call->stack,
               (uint64_t[]){1, ticks, ticks, ticks, call->bytes.sent, call->bytes.received});
    call->recorder->events++;
}

SSRT_INLINE void call_leave(const struct call *call) {
    if (SSRT_LIKELY(call->recorder))
        thread_of(call->recorder)->inside = call->outer;
}

SSRT_INLINE void call_end(const struct call *call) {
    call_record(call);
    call_leave(call);
}

/* Counts one message. `peer` is a rank in MPI_COMM_WORLD, or -1. */
CALL_STEP void call_message(const struct call *call, enum format_message_kind kind, int peer,
                            uint64_t bytes) {
    if (SSRT_LIKELY(call->recording))
        ssrt_count(call->recorder, FORMAT_TABLE_MPI_MESSAGES, (uint32_t)(peer + 1),
                   format_message_key(kind, bytes), (uint64_t[]){1, bytes});
}

#endif
