/* Holds the process-wide state that a forked child must not inherit, and tells whether the caller
 * is the measured process. Async-signal-safe unless noted. */
#ifndef LIBSSRT_BASE_PROCESS_H
#define LIBSSRT_BASE_PROCESS_H

#include "libssrt/sdk/recorder.h"

/* The kernel zeroes this structure in a child process, even in one made by a raw system call that
 * no hook sees. */
struct process {
    struct ssrt_live live;
    int pid;              /* 0 until the runtime has been set up in this process */
    uint64_t trace_bytes; /* the lock guards this and the next two fields */
    bool trace_stopped;
    bool awaits_queue; /* the program has requested a notification with mq_notify() */
    struct {
        _Alignas(64) uint32_t word;
        unsigned depth;
        const void *owner;
        uint64_t mask;
        bool in_helper_thread;
    } lock;
};

/* Never NULL: before the start it points to a zeroed structure. */
extern struct process *process;

bool process_start(void);
void process_after_fork(void);

/* Whether the caller is the process that the runtime was set up in. It is false before the start,
 * and in a child of vfork or a raw clone, which shares or copied the runtime's memory without
 * telling it. Such a child must change nothing. Costs one system call. */
static inline bool process_is_own(void) {
    return process->pid && process->pid == sys(getpid);
}

/* Whether the recorder belongs to this process. A forked child may still hold one of its parent's,
 * if the fork interrupted an event or happened inside a wrapped call. */
static inline bool process_owns(const struct ssrt_recorder *recorder) {
    return recorder->pid == process->pid;
}

/* Like ssrt_in_helper_thread(), but the thread shares the program's descriptors. */
void process_in_helper_thread_with_descriptors(void (*function)(void *), void *argument);

/* Reads the start of a file into `buffer`, adds a zero byte and returns the length. Call it only in
 * a helper thread, since it opens a descriptor. */
size_t process_read_file(const char *path, char *buffer, size_t size);

/* Returns the C library's own definition of a function, bypassing any tool that wraps it. Not for
 * signal handlers. */
void *process_libc_function(const char *name);

/* Notes the time of a change that calls under way will span. The caller holds the lock. */
static inline void process_set_boundary(uint64_t ticks) {
    if (ticks > process->live.boundary_ticks)
        __atomic_store_n(&process->live.boundary_ticks, ticks, __ATOMIC_RELAXED);
}

#endif
