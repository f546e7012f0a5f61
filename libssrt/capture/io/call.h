/* Times and books one I/O call. Nothing is held while the call runs, so it may be cancelled, or
 * left by a longjmp. Async-signal-safe, and keeps errno. */
#ifndef LIBSSRT_CAPTURE_IO_CALL_H
#define LIBSSRT_CAPTURE_IO_CALL_H

#include "libssrt/sdk/preloaded.h"

struct call {
    uintptr_t caller; /* the return address; 0 if the call is not to be booked */
    uint64_t start;
    uint32_t file; /* if it had to be named beforehand */
};

/* What a signal handler did while its thread was booking another call. */
struct call_event {
    uintptr_t caller;
    uint64_t ticks;
    int64_t result;
    uint32_t file;
    enum format_io_kind kind;
};

enum { CALL_QUEUE_MAX = 64 };

/* A recorder's state. */
struct call_thread {
    uintptr_t recording_frame; /* the frame that is using the recorder, or 0 */
    unsigned queue_length;
    struct call_event queue[CALL_QUEUE_MAX];
};

SSRT_INLINE struct call call_begin(uintptr_t caller) {
    return preloaded_may_record(caller) ? (struct call){caller, ssrt_ticks(), 0} : (struct call){0};
}

/* For a call that closes the descriptor. call_end() forgets it again. */
struct call call_begin_close(uintptr_t caller, int descriptor);

/* `result` is negative for a failure, and for a transfer its bytes. */
void call_end(const struct call *call, enum format_io_kind kind, int descriptor, int64_t result);

/* A transfer from one descriptor to another is a read and a write, each with half the time. */
void call_end_copy(const struct call *call, int from, int to, int64_t result);

#endif
