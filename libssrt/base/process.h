/* What libssrt keeps about the process that no forked child may inherit. */
#ifndef LIBSSRT_BASE_PROCESS_H
#define LIBSSRT_BASE_PROCESS_H

#include "libssrt/sdk/recorder.h"

/* The kernel zeroes this in a child, also one made by a bare system call that no hook sees. */
struct process {
    struct ssrt_live live;
    int pid;              /* 0 until the runtime has taken the process on */
    uint64_t trace_bytes; /* under the lock, as are the next */
    bool trace_stopped;
    bool awaits_queue; /* it has asked mq_notify() for a notice */
    struct {
        _Alignas(64) uint32_t word;
        unsigned depth;
        const void *owner;
        uint64_t mask;
        bool in_helper_thread;
    } lock;
};

/* Never NULL. */
extern struct process *process;

bool process_start(void);
void process_after_fork(void);

/* False before the start, and in a child that shares or copied the runtime's memory without its
 * knowledge: after vfork or a bare clone. Such a child must change nothing. One system call. */
static inline bool process_is_own(void) {
    return process->pid && process->pid == sys(getpid);
}

/* False for a recorder in which a fork interrupted an event, or that a wrapper held across one. */
static inline bool process_owns(const struct ssrt_recorder *recorder) {
    return recorder->pid == process->pid;
}

/* Like ssrt_in_helper_thread(), but with the program's descriptors. */
void process_in_helper_thread_with_descriptors(void (*function)(void *), void *argument);

/* Reads the start of a file and terminates it; gives the length. For errands. */
size_t process_read_file(const char *path, char *buffer, size_t size);

/* A function of the C library itself, past any tool that wraps it. Not for signal handlers. */
void *process_libc_function(const char *name);

#endif
