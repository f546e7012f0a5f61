/* Times and counts one MPI call. Every wrapper goes through these steps:
 *
 *     call_begin, call_publish or call_forward, the real function, call_returned,
 *     recording what the call moved, call_end
 *
 * To publish a call is to store it in the file as the thread's current call, where it can explain a
 * hang.
 *
 * A call that is internal to MPI is not measured. It counts as internal if another call is in
 * progress on the thread and it comes from the code of the library, a language binding or a tool.
 * So calls from the program's callbacks are measured, and a call that a callback abandons by
 * longjmp or a throw cannot hide later ones. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_CALL_H
#define LIBSSRT_CAPTURE_MPI_PART_CALL_H

#include "libssrt/capture/mpi/part/callers.h"
#include "libssrt/capture/mpi/part/rows.h"
#include "libssrt/capture/mpi/part/state.h"

/* The wrappers of short calls inline every step. A file with wrappers of longer calls defines
 * SHARE_STEPS first, which makes its code several times smaller. */
#ifdef SHARE_STEPS
#define CALL_STEP static __attribute__((noinline, unused))
#else
#define CALL_STEP SSRT_INLINE
#endif

/* One call in progress. It lives on the wrapper's stack. */
struct call {
    enum call_id id;
    uintptr_t caller;
    mpi_function target;
    struct ssrt_recorder *recorder; /* NULL if the call is not measured */
    uintptr_t outer;                /* the thread's `inside` before this call */
    uint64_t start, end, spent_before, ticks;
    bool recording; /* false while suspended: handles are tracked, but nothing is counted */
    bool tracing;
    bool published;         /* it is the thread's current call in the file */
    bool is_fast;           /* it began on the fast path */
    bool has_one_operation; /* so it can be written to the trace together with that operation */
    bool spans;             /* see ssrt_spans() */
    bool folded;            /* it was merged into a run of failed polls */
    uint32_t stack;
    struct fast_site *site; /* only if `is_fast` */
    struct bytes bytes;
    struct format_trace_call traced;
};

/* The address of one of the hints in struct fast_site, or NULL if the call has none. */
#define CALL_HINT(call, name) ((call)->is_fast ? &(call)->site->name : NULL)

/* This table is in the header so that a typed wrapper's classes are a compile-time constant. */
#define CALL_CLASSES(name, fortran, arguments, wrapper, classes) (classes) & CLASSES_OF_RUNTIME,
static const uint16_t call_classes[CALL_COUNT] = {CALLS(CALL_CLASSES)};

struct call_origin {
    uintptr_t caller; /* 0 if the call is internal to MPI */
    mpi_function target;
};

/* The slow path of call_open(). It handles a thread's first call, a call inside another, and a call
 * that passes through another tool. */
struct call_origin call_nested(struct ssrt_recorder *recorder, enum call_id id, uintptr_t frame,
                               struct call_origin origin);

/* Publishes again the call that the one now ending had interrupted, if there is one. */
void call_resume(struct mpi_thread *thread, uintptr_t frame);

/* The slow path of ssrt_ready() for a call that has ended. It also updates the thread's series. */
__attribute__((cold)) bool call_catch_up(struct ssrt_recorder *recorder, uint64_t start,
                                         uint64_t end, uint64_t ticks);

SSRT_INLINE struct mpi_thread *thread_of(struct ssrt_recorder *recorder) {
    return (struct mpi_thread *)recorder->state;
}

SSRT_INLINE uint32_t call_stack(struct ssrt_recorder *recorder, uintptr_t caller) {
    return SSRT_LIKELY(library.host.depth <= 1)
               ? callers_site(recorder, caller)
               : ssrt_stack_of_caller(recorder, caller, library.host.depth).id;
}

/* Does what call_begin() does, except for looking up the site and reading the clock. Returns false
 * if the call is not measured. */
SSRT_INLINE bool call_open(struct call *call, enum call_id id, uintptr_t caller,
                           mpi_function target) {
    struct ssrt_recorder *recorder = ssrt_recorder(MODULE_MPI);
    uintptr_t frame = (uintptr_t)__builtin_dwarf_cfa();
    *call = (struct call){.id = id, .caller = caller, .target = target};
    if (!SSRT_LIKELY(recorder))
        return false;
    struct mpi_thread *thread = thread_of(recorder);
    if (!SSRT_LIKELY(!(thread->inside | thread->via_tool.caller))) {
        struct call_origin origin =
            call_nested(recorder, id, frame, (struct call_origin){caller, target});
        call->caller = origin.caller;
        call->target = origin.target;
        if (!origin.caller)
            return false;
        call->outer = thread->inside;
    }
    call->recorder = recorder;
    thread->inside = frame;
    call->spent_before = thread->spent;
    return true;
}

SSRT_INLINE void call_begin(struct call *call, enum call_id id, uintptr_t caller,
                            mpi_function target) {
    if (!call_open(call, id, caller, target))
        return;
    const struct mpi_thread *thread = thread_of(call->recorder);
    /* Look the site up even while recording is suspended, because it is needed to explain a
     * hang. */
    if (SSRT_LIKELY(ssrt_ready(call->recorder, 0) || thread->in_file))
        call->stack = call_stack(call->recorder, call->caller);
    call->start = ssrt_ticks();
}

SSRT_INLINE struct format_mpi_step call_step(const struct call *call, enum format_mpi_kind kind,
                                             uint64_t comm, int peer, int tag) {
    return (struct format_mpi_step){call->start,        comm,          peer, tag, call->stack,
                                    (uint16_t)call->id, (uint16_t)kind};
}

SSRT_INLINE struct format_mpi_site call_site(const struct call *call, int root) {
    return (struct format_mpi_site){call->recorder->log.stream, call->stack, (uint16_t)call->id, 0,
                                    root};
}

/* Returns &published->calls[sequence / 2 % 2], in fewer instructions. */
SSRT_INLINE struct format_mpi_current *call_slot(struct format_mpi_thread *published,
                                                 uint64_t sequence) {
    return (void *)((char *)published->calls + (sequence & 2) * (sizeof *published->calls / 2));
}

/* Stores the thread's current call. For speed it writes only the fields that this kind of call
 * uses. */
SSRT_INLINE void call_store_current(struct format_mpi_thread *published,
                                    struct format_mpi_current current) {
    uint64_t sequence = (published->sequence | 1) + 2;
    struct format_mpi_current *next = call_slot(published, sequence);
    struct format_mpi_step step = current.step;
    next->step.ticks = step.ticks;
    next->step.stack = step.stack;
    next->step.call = step.call;
    next->step.kind = step.kind;
    if (step.kind != FORMAT_MPI_OTHER && step.kind != FORMAT_MPI_WAIT_ALL &&
        step.kind != FORMAT_MPI_WAIT_ANY) {
        next->step.comm = step.comm;
        next->step.peer = step.peer;
        next->step.tag = step.tag;
    }
    if (step.kind >= FORMAT_MPI_COLLECTIVE)
        next->detail = current.detail;
    if (step.kind == FORMAT_MPI_EXCHANGE) {
        next->send_peer = current.send_peer;
        next->send_tag = current.send_tag;
    }
    __atomic_store_n(&published->sequence, sequence, __ATOMIC_RELEASE);
}

/* Makes this call the thread's current call in the file. */
SSRT_INLINE void call_publish(struct call *call, struct format_mpi_current current) {
    if (!SSRT_LIKELY(call->recorder))
        return;
    struct format_mpi_thread *published = thread_of(call->recorder)->published;
    if (!call->is_fast)
        rows_name(call->id);
    if (call_classes[call->id])
        published->polls.count = 0;
    call_store_current(published, current);
    call->published = true;
}

SSRT_INLINE void call_publish_plain(struct call *call) {
    call_publish(call,
                 (struct format_mpi_current){.step = call_step(call, FORMAT_MPI_OTHER, 0, 0, 0)});
}

/* Call this just before the real function. It publishes the call if that has not been done. A poll
 * is published only afterwards, and only if it found something. */
SSRT_INLINE void call_forward(struct call *call) {
    if (!call->published && !(call_classes[call->id] & CLASS_POLLS))
        call_publish_plain(call);
}

SSRT_INLINE void call_measure(struct call *call, uint64_t now) {
    call->end = now;
    struct mpi_thread *thread = thread_of(call->recorder);
    /* The cycle counter may step back a little when the thread moves to another processor. */
    int64_t ticks = (int64_t)(now - call->start - (thread->spent - call->spent_before));
    call->ticks = ticks > 0 ? (uint64_t)ticks : 0;
    thread->spent += call->ticks;
}

SSRT_INLINE void call_stop(struct call *call, uint64_t now) {
    struct ssrt_recorder *recorder = call->recorder;
    call_measure(call, now);
    call->recording =
        ssrt_is_up_to_date(recorder, now) || call_catch_up(recorder, call->start, now, call->ticks);
    call->spans = ssrt_spans(recorder, call->start);
    call->tracing = library.host.traces && call->recording;
    if (!SSRT_LIKELY(call->stack) && call->recording)
        call->stack = call_stack(recorder, call->caller);
    call->traced.stack = call->stack;
    call->traced.call = call->id;
}

SSRT_INLINE bool call_succeeded(const struct call *call, int result) {
    if (!LIBRARY_HIDES_HANDLED_ERRORS)
        return SSRT_LIKELY(result == MPI_SUCCESS);
    const struct mpi_thread *thread = thread_of(call->recorder);
    return SSRT_LIKELY(result == MPI_SUCCESS) &&
           SSRT_LIKELY(thread->handled.ticks < call->start ||
                       thread->handled.inside != thread->inside);
}

/* Stops the clock. Returns true if the call is measured and has succeeded. */
CALL_STEP bool call_returned(struct call *call, int result) {
    if (!SSRT_LIKELY(call->recorder))
        return false;
    call_stop(call, ssrt_ticks());
    return call_succeeded(call, result);
}

/* Adds an operation to the call's trace. Returns the number of the request that the operation
 * begins, or 0 if the call is not traced. */
CALL_STEP uint64_t call_trace(struct call *call, struct format_trace_operation operation) {
    if (!call->tracing)
        return 0;
    struct format_trace_writer *writer = &call->recorder->trace;
    /* A superseded request is abandoned ahead of the call's own operation. */
    if (!call->has_one_operation || operation.kind == FORMAT_TRACE_ABANDONED)
        return format_trace_add(writer, &call->traced, operation);
    /* Here the compiler still knows the operation's kind, which it would not in call_record(). */
    struct format_trace_call traced = call->traced;
    uint64_t request = format_trace_add(writer, &traced, operation);
    format_trace_end(writer, &traced, call->start, call->end);
    call->tracing = false;
    return request;
}

/* Whether to write the call to the trace. A call from a callback would cut the outer call short
 * there, so it is written only if it has operations. */
SSRT_INLINE bool call_is_traced(const struct call *call) {
    return call->tracing && (SSRT_LIKELY(!call->outer) || call->traced.operations ||
                             !thread_of(call->recorder)->interruptions);
}

CALL_STEP void call_record(const struct call *call) {
    struct ssrt_recorder *recorder = call->recorder;
    if (!SSRT_LIKELY(!call->spans))
        rows_count_span(recorder, call->id, call->stack, call->recording ? call->caller : 0,
                        call->start, call->end, call->ticks, call->bytes.sent,
                        call->bytes.received);
    else if (SSRT_LIKELY(call->recording))
        rows_count_call(recorder, CALL_HINT(call, call_row), call->id, call->stack, call->caller,
                        call->ticks, call->bytes);
    if (!SSRT_LIKELY(call->recording))
        return;
    recorder->events++;
    if (!call_is_traced(call))
        return;
    if (call->folded)
        format_trace_poll(&recorder->trace, call->stack, call->id, call->start, call->end);
    else
        format_trace_end(&recorder->trace, &call->traced, call->start, call->end);
}

CALL_STEP void call_leave(const struct call *call) {
    if (!SSRT_LIKELY(call->recorder))
        return;
    struct mpi_thread *thread = thread_of(call->recorder);
    if (call->published) {
        struct format_mpi_thread *published = thread->published;
        uint64_t sequence = published->sequence;
        call_slot(published, sequence)->ended_ticks = call->end;
        __atomic_store_n(&published->sequence, sequence & ~UINT64_C(1), __ATOMIC_RELEASE);
    }
    if (!SSRT_LIKELY(!call->outer) && thread->interruptions)
        call_resume(thread, thread->inside);
    thread->inside = call->outer;
}

SSRT_INLINE void call_end(struct call *call) {
    if (!call->published && !call->folded)
        call_publish_plain(call);
    call_record(call);
    call_leave(call);
}

/* Counts one message. `peer` is a rank in MPI_COMM_WORLD, or -1. */
CALL_STEP void call_message(const struct call *call, enum format_message_kind kind, int peer,
                            uint64_t bytes) {
    if (SSRT_LIKELY(call->recording))
        rows_count_message(call->recorder, CALL_HINT(call, message_row), kind, peer, bytes);
}

#endif
