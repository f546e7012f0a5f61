/* Times and records one I/O call. While the call runs, only the thread's series knows of it, so the
 * thread may be cancelled in it or leave it by longjmp. Everything here is async-signal-safe and
 * preserves errno. */
#ifndef LIBSSRT_CAPTURE_IO_CALL_H
#define LIBSSRT_CAPTURE_IO_CALL_H

#include "libssrt/sdk/preloaded.h"
#include "libssrt/sdk/series.h"
#include "libssrt/sdk/stack.h"

struct call {
    uintptr_t caller; /* the return address; 0 if the call is not to be recorded */
    uint64_t start;
    uint32_t file; /* the file's id, if it had to be looked up before the call */
};

/* A finished call. If a signal handler makes it while its thread is recording another call, it
 * waits in the thread's queue. */
struct call_event {
    uintptr_t caller;
    uint64_t start, end;
    uint64_t ticks; /* its part of the time from `start` to `end` */
    int64_t result;
    uint32_t file;
    enum format_io_kind kind;
    bool is_time_only;       /* the call is counted by another event */
    struct ssrt_stack stack; /* stack 0 stands for the current one */
};

enum { CALL_QUEUE_MAX = 64 };

/* The module's state in each recorder. */
struct call_thread {
    uintptr_t recording_frame; /* the frame that is using the recorder, or 0 */
    unsigned queue_length;
    struct call_event queue[CALL_QUEUE_MAX];
};

/* Notes when the thread's current call began, or with 0 that it is in none. Returns `start`. */
SSRT_INLINE uint64_t call_under_way(uint64_t start) {
    struct ssrt_recorder *recorder = ssrt_self ? ssrt_self->of[MODULE_IO] : NULL;
    if (recorder)
        ssrt_series_under_way(recorder, FORMAT_STATE_IO_SERIES, start);
    return start;
}

SSRT_INLINE struct call call_begin(uintptr_t caller) {
    return preloaded_may_record(caller) ? (struct call){caller, call_under_way(ssrt_ticks()), 0}
                                        : (struct call){0};
}

/* Begins a call that closes the descriptor. It looks the file up while that is still possible. */
struct call call_begin_close(uintptr_t caller, int descriptor);

/* Records the call. `result` is negative for a failure, and for a transfer it is the number of
 * bytes. */
void call_end(const struct call *call, enum format_io_kind kind, int descriptor, int64_t result);

/* Records an event, and fills in its file and its stack if they are 0. The file
 * stays 0 if nothing is being recorded. */
void call_record(struct call_event *call, int descriptor);

/* Records a transfer from one descriptor to another as a read and a write, each with half the
 * time. */
void call_end_copy(const struct call *call, int from, int to, int64_t result);

#endif
