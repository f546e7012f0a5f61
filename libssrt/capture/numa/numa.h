/* What the numa module's files share. docs/internals/numa.md explains the method. Everything here
 * is async-signal-safe. */
#ifndef LIBSSRT_CAPTURE_NUMA_NUMA_H
#define LIBSSRT_CAPTURE_NUMA_NUMA_H

#include "libssrt/capture/numa/runs.h"
#include "libssrt/sdk/arch/frames.h"
#include "libssrt/sdk/module.h"
#include "libssrt/sdk/stack.h"

#include <sys/resource.h>

/* Up to three events count each thread's page faults, and each has a ring buffer. */
enum ring {
    RING_SPARSE, /* signals one fault in SPARSE_PERIOD; it weighs ordinary pages */
    RING_HUGE,   /* logs one fault in HUGE_PERIOD, without a signal; it weighs huge pages */
    RING_EVERY,  /* signals every fault; while it is open, it replaces the other two */
};

/* The periods are prime, so that they do not fall in step with a loop over several arrays. While a
 * thread streams, which is to do nothing but touch ordinary pages, it has only RING_SPARSE, and
 * that has STREAM_PERIOD. */
enum { SPARSE_PERIOD = 251, HUGE_PERIOD = 7, STREAM_PERIOD = 1021 };

enum { KNOWN_TOUCHES = 31, KNOWN_POINTERS = 31 };

struct fault {
    uintptr_t pc, address;
    uint64_t page_size;
};

/* A fault that was signalled, and so could be examined. */
struct touch {
    struct fault fault;
    struct ssrt_stack stack;
    bool is_first; /* it gave the process a new page */
    uint32_t node;
};

/* The state for following a thread through one array; see follow.c. */
struct follow {
    bool is_on;
    bool is_in_order;     /* the latest sample lay a whole period after the one before */
    unsigned same_line;   /* samples in a row with the same stack */
    unsigned delay;       /* how many more of those than usual it takes to start following */
    unsigned ticks;       /* since following began */
    unsigned unconfirmed; /* ticks in a row that came between two faults */
    uint64_t strays;      /* the faults since following began that were not in the array */
    uint64_t counted;     /* the thread's minor faults that are accounted for */
    /* The most faults that the line can have in a tick. Any more are the kernel's, as in read(). */
    uint64_t most_in_tick;
};

/* A recorder's state. */
struct numa_thread {
    bool is_busy;
    int credit;          /* how many more faults it can afford to have signalled one by one */
    unsigned samples;    /* of ordinary pages since the last tick; following counts some too */
    unsigned fast_ticks; /* in a row, with many faults and no huge page */
    bool is_streaming;
    bool has_streamed;           /* it has done so since the last sample */
    unsigned streamed, patience; /* its samples in this stream, and how many a stream must last */
    struct touch latest; /* of the signalled faults, or of the pages that follow.c counted */
    struct runs runs[RING_EVERY];              /* of each ring's samples */
    struct touch known_touches[KNOWN_TOUCHES]; /* the latest of each instruction, by hash */
    uintptr_t known_pointers[KNOWN_POINTERS];  /* values that registers had at earlier ticks */
    uint64_t faults, tick_faults; /* its minor faults until the latest tick, and in that tick */
    struct follow follow;
    uint64_t next_doubt; /* an error that the next sample also has; see touches_count() */
    uint64_t random;
};

static inline struct numa_thread *numa_thread_of(struct ssrt_recorder *recorder) {
    return (struct numa_thread *)recorder->state;
}

extern struct numa_host {
    uint64_t page_size;
    struct format_numa_record record;
} numa_host;

/* The node on which the calling thread runs. */
static inline uint32_t numa_node_here(void) {
    unsigned node = 0;
    sys(getcpu, NULL, &node);
    return node % FORMAT_NUMA_NODES;
}

/* The node on which a page lies. It is negative if the address has no page of its own: -ENOENT
 * if it is mapped but untouched. */
static inline int numa_node_of(uintptr_t address) {
    int node = -1;
    sys(move_pages, 0, 1, &address, NULL, &node, 0);
    return node < FORMAT_NUMA_NODES ? node : -1;
}

/* The calling thread's minor faults so far. */
static inline uint64_t numa_faults(void) {
    struct rusage usage = {0};
    sys(getrusage, RUSAGE_THREAD, &usage);
    return (uint64_t)usage.ru_minflt;
}

/* faults.c. faults_start() opens the calling thread's events, and warns if it cannot. */
void faults_start(struct numa_thread *thread);
bool faults_next(enum ring ring, struct fault *fault);
void faults_note_signal(struct numa_thread *thread);
void faults_tick(struct numa_thread *thread);
void faults_end_stream(struct numa_thread *thread);

/* Opens the events again for a thread that was followed. */
void faults_resume(struct numa_thread *thread, bool is_streaming);

/* follow.c. follow_note_sample() takes each signalled fault before it becomes the thread's latest.
 * follow_try() starts to follow a thread that streams, if its samples allow that. */
void follow_note_sample(struct numa_thread *thread, const struct touch *touch);
void follow_try(struct numa_thread *thread);

/* Takes the place of touches_record() while the thread is followed. A NULL `context` stops
 * following. */
void follow_record(struct ssrt_recorder *recorder, const ucontext_t *context, uint64_t now);

/* touches.c. Records the faults that are in the calling thread's rings. `context` is where a signal
 * interrupted the program, or NULL. `now` is as for ssrt_ready(). */
void touches_record(struct ssrt_recorder *recorder, const ucontext_t *context, uint64_t now);

/* Counts `bytes` that end with the touched page. `doubt` is their standard error, in bytes. */
void touches_count(struct ssrt_recorder *recorder, const struct touch *touch, uint64_t bytes,
                   uint64_t doubt);

/* If the thread streams, counts the pages since its last sample, and ends the stream. */
void touches_end_stream(struct ssrt_recorder *recorder, uint64_t now);

/* uses.c. Records which memory the interrupted thread works on. ssrt_ready() must have returned
 * true. */
void uses_record(struct ssrt_recorder *recorder, const ucontext_t *context);

#endif
