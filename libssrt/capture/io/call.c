#include "libssrt/capture/io/call.h"

#include "libssrt/capture/io/files.h"
#include "libssrt/sdk/jumps.h"
#include "libssrt/sdk/stack.h"

#include <limits.h>

/* While recording is suspended, `ready` is false, and only a call that began earlier leaves a
 * record. */
static void add_call(struct ssrt_recorder *recorder, const struct call_event *call,
                     struct ssrt_stack stack, bool ready) {
    uint64_t key = format_io_key(call->file, call->kind, stack.end);
    ssrt_series_add(recorder, FORMAT_STATE_IO_SERIES,
                    &(struct ssrt_series_calls){call->start, call->end, call->ticks,
                                                .count = !call->is_time_only});
    bool spans = ssrt_spans(recorder, call->start);
    if (spans)
        ssrt_record_span(recorder,
                         (struct format_span_record){FORMAT_TABLE_IO, 0, stack.id, key, call->start,
                                                     call->end, call->ticks});
    if (!ready)
        return;
    bool transfer = call->kind == FORMAT_IO_READ || call->kind == FORMAT_IO_WRITE;
    uint64_t bytes = transfer && call->result > 0 ? (uint64_t)call->result : 0;
    const uint64_t values[] = {[FORMAT_IO_COUNT] = !call->is_time_only,
                               [FORMAT_IO_TICKS] = spans ? 0 : call->ticks,
                               [FORMAT_IO_MAX_TICKS] = call->ticks,
                               [FORMAT_IO_BYTES] = bytes,
                               [FORMAT_IO_SMALL] = bytes && bytes < FORMAT_IO_SMALL_BYTES,
                               [FORMAT_IO_ERRORS] = call->result < 0};
    ssrt_count(recorder, FORMAT_TABLE_IO, stack.id, key, values);
    recorder->events++;
}

/* Records the calls that signal handlers queued. The handlers have returned and their stacks are
 * gone, so each call gets only its call site. More calls may be queued meanwhile. */
static void record_queued(struct ssrt_recorder *recorder, struct call_thread *own, bool ready) {
    unsigned done = 0, count = __atomic_load_n(&own->queue_length, __ATOMIC_RELAXED);
    do {
        for (; ready && done < count && done < CALL_QUEUE_MAX; done++) {
            const struct call_event *call = &own->queue[done];
            add_call(recorder, call,
                     (struct ssrt_stack){ssrt_site(recorder, call->caller), FORMAT_STACK_BROKEN},
                     true);
        }
    } while (!__atomic_compare_exchange_n(&own->queue_length, &count, 0, false, __ATOMIC_ACQ_REL,
                                          __ATOMIC_ACQUIRE));
}

static void enqueue(struct call_thread *own, const struct call_event *call) {
    static bool warned;
    unsigned at = __atomic_fetch_add(&own->queue_length, 1, __ATOMIC_ACQ_REL);
    if (at < CALL_QUEUE_MAX)
        own->queue[at] = *call;
    else if (!__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
        ssrt_warn("some I/O calls made in or after a signal handler are not recorded");
}

void jumps_before(const sigjmp_buf target) {
    struct ssrt_recorder *recorder = ssrt_self ? ssrt_self->of[MODULE_IO] : NULL;
    struct call_thread *own = recorder ? (struct call_thread *)recorder->state : NULL;
    if (own && own->recording_frame && jumps_leave(target, own->recording_frame))
        own->recording_frame = 0;
    call_under_way(0);
}

/* Whether this call comes from a signal handler that interrupted the recording of another.
 * `recording_frame` alone does not tell, because it stays set if a handler left in a way that no
 * hook sees. */
static bool interrupts(const struct call_thread *own, uintptr_t frame) {
    return own->recording_frame && ssrt_stack_is_deeper(frame, own->recording_frame);
}

void call_record(struct call_event *call, int descriptor) {
    struct ssrt_recorder *recorder = ssrt_recorder(MODULE_IO);
    if (!recorder || (!__atomic_load_n(&recorder->live->epoch, __ATOMIC_RELAXED) &&
                      !ssrt_spans(recorder, call->start)))
        return;
    struct call_thread *own = (struct call_thread *)recorder->state;
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    if (!call->file && !(call->file = files_id(recorder, descriptor)))
        return;
    if (!SSRT_LIKELY(!interrupts(own, frame))) {
        enqueue(own, call);
        return;
    }
    own->recording_frame = frame;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    bool ready = ssrt_ready(recorder, call->end);
    if (SSRT_LIKELY(ready) ||
        (ssrt_spans(recorder, call->start) && ssrt_recorder_follow(recorder))) {
        if (!call->stack.id)
            call->stack = ssrt_stack_of_caller(recorder, call->caller, UINT_MAX);
        add_call(recorder, call, call->stack, ready);
    }
    for (;;) {
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        own->recording_frame = 0;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        if (SSRT_LIKELY(!own->queue_length))
            return;
        own->recording_frame = frame;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        record_queued(recorder, own, ready);
    }
}

/* Never negative, although a thread may move to a processor whose cycle counter is a little
 * behind. */
static uint64_t ticks_until(const struct call *call, uint64_t now) {
    return now > call->start ? now - call->start : 0;
}

/* The descriptor's file is forgotten before the close as well as after it, because another thread
 * may get the same number as soon as it is closed. */
struct call call_begin_close(uintptr_t caller, int descriptor) {
    struct ssrt_recorder *recorder = preloaded_may_record(caller) ? ssrt_recorder(MODULE_IO) : NULL;
    bool recording = recorder && __atomic_load_n(&recorder->live->epoch, __ATOMIC_RELAXED);
    uint32_t file = recording ? files_id(recorder, descriptor) : 0;
    files_forget(descriptor);
    return file ? (struct call){caller, call_under_way(ssrt_ticks()), file} : (struct call){0};
}

void call_end(const struct call *call, enum format_io_kind kind, int descriptor, int64_t result) {
    if (kind == FORMAT_IO_OPEN || kind == FORMAT_IO_CLOSE)
        files_forget(descriptor);
    if (!call->caller)
        return;
    uint64_t now = ssrt_ticks();
    call_under_way(0);
    call_record(&(struct call_event){call->caller, call->start, now, ticks_until(call, now), result,
                                     call->file, .kind = kind},
                descriptor);
}

void call_end_copy(const struct call *call, int from, int to, int64_t result) {
    if (!call->caller)
        return;
    uint64_t now = ssrt_ticks(), half = ticks_until(call, now) / 2;
    call_under_way(0);
    call_record(
        &(struct call_event){call->caller, call->start, now, half, result, .kind = FORMAT_IO_READ},
        from);
    call_record(
        &(struct call_event){call->caller, call->start, now, half, result, .kind = FORMAT_IO_WRITE},
        to);
}
