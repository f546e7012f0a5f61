/* Defines what the omp experiment records: the keys of its table, its records (types 104 to 111, in
 * the notation of records.h), and each thread's state. */
#ifndef FORMAT_OMP_H
#define FORMAT_OMP_H

#include <stdbool.h>
#include <stdint.h>

/* What a thread's time is counted as. A thread's time in a BODY includes its waits there, its MPI
 * calls, and the regions that it opens. The wait at the barrier that ends a region is not recorded:
 * it is what the BODY rows leave of the REGION's time. */
enum format_omp_kind {
    /* On the thread that opened the region, from before the fork until after the join. */
    FORMAT_OMP_REGION,
    FORMAT_OMP_BODY,    /* in the region's code, or in one of its tasks */
    FORMAT_OMP_MPI,     /* in MPI calls within a BODY */
    FORMAT_OMP_BARRIER, /* the first kind of wait */
    FORMAT_OMP_TASKWAIT,
    FORMAT_OMP_CRITICAL, /* the first kind of lock */
    FORMAT_OMP_LOCK,
    FORMAT_OMP_ORDERED,
    FORMAT_OMP_KINDS
};

/* The two keys of a row, taken apart. Stack ids are of the row's own stream.
 *
 *   kind     site                    number               other
 *   REGION   the stack that opened   the team's size      the product of the enclosing teams'
 *            the region                                   sizes; 0 if the region is not nested
 *   BODY     0                       the thread's number  the stream of the thread that opened it
 *   MPI      0                       the thread's number  0
 *   a wait   the call, as one frame  the thread's number  for a lock, the site that held it, or 0
 */
struct format_omp_key {
    uint32_t region; /* one frame: the region's outlined function; 0 outside any region */
    uint32_t site;
    uint32_t kind : 8, number : 24;
    uint32_t other;
};

union format_omp_keys {
    struct format_omp_key parts;
    uint64_t words[2];
};

static inline struct format_omp_key format_omp_key_of(const uint64_t words[2]) {
    return (union format_omp_keys){.words = {words[0], words[1]}}.parts;
}

enum { FORMAT_OMP_COUNT, FORMAT_OMP_TICKS };

/* A stretch of time that is not yet in the table, or the last one that is. Its times are absolute
 * ticks. `start` is 0 while the keys change. */
struct format_omp_stretch {
    union format_omp_keys keys;
    uint64_t start, end;
};

static inline bool format_omp_is_open(const struct format_omp_stretch *stretch) {
    return stretch->start && !stretch->end;
}

enum { FORMAT_STATE_OMP_THREAD = 104, FORMAT_OMP_LEVELS = 16 };

/* A thread's stream: where the thread is now. It has a level for each region that it is in,
 * outermost first. `region` is used only at the levels that the thread opened itself. A worker
 * keeps its level after its body has ended, and then waits at the closing barrier for as long as
 * the opener's `region` is open. */
struct format_omp_thread {
    uint32_t thread, depth;
    struct format_omp_stretch wait;
    struct format_omp_level {
        struct format_omp_stretch region, body;
    } levels[FORMAT_OMP_LEVELS];
};

_Static_assert(sizeof(struct format_omp_key) == 16 && sizeof(struct format_omp_thread) == 1064,
               "their sizes are part of the format");

/* The type of the trace chunks (trace.h) that hold OpenMP's events. An event is a part of a stretch
 * in which no other stretch is open inside it. Its `call` is the kind and these flags, and its
 * `comm` is the team's id, or 0 outside any region. */
enum { FORMAT_TRACE_OF_OMP = 104 };
enum { FORMAT_OMP_EVENT_KIND = 15, FORMAT_OMP_EVENT_FIRST = 16, FORMAT_OMP_EVENT_LAST = 32 };

static inline uint32_t format_omp_event_stack(const struct format_omp_key *key) {
    return key->kind <= FORMAT_OMP_BODY ? key->region : key->site;
}

/* A team is known by the stream that opened its region, and by the region's level there. */
static inline uint64_t format_omp_team_id(uint32_t opener, unsigned level) {
    return (uint64_t)opener << 8 | level;
}

static inline uint64_t format_omp_team_opener(uint64_t id) {
    return id >> 8;
}

/* What a thread was doing when a stack was taken. */
enum format_activity {
    FORMAT_ACTIVITY_NONE, /* it was in no region */
    FORMAT_ACTIVITY_WORK,
    FORMAT_ACTIVITY_WAIT, /* at a barrier or a lock, or starting or joining its team */
    FORMAT_ACTIVITY_IDLE, /* it is a worker whose last region has ended */
};

// clang-format off

/* A node in its stream's tree of stacks, numbered like a frame. It is the root of the stacks that a
 * thread had while it was in a region. Those continue into `stack` of `stream`, which opened the
 * region; both are 0 if the thread has those frames itself, or if its stack is incomplete. */
#define FORMAT_FIELDS_stack_root(N, V, T, U, B) N(id) N(activity) N(stream) N(stack)

/* A thread's stream: it opened a region in this runtime, such as "libgomp". */
#define FORMAT_FIELDS_omp_runtime(N, V, T, U, B) T(name)

/* A thread's stream: when it first ran in a team, its number there, how many CPUs it was allowed,
 * and the lowest of them. */
#define FORMAT_FIELDS_omp_binding(N, V, T, U, B) N(number) V(cpus) V(first_cpu)

#define FORMAT_RECORDS_OMP(X)                                                                      \
    X(104, STACK_ROOT, stack_root)                                                                 \
    X(105, OMP_RUNTIME, omp_runtime)                                                               \
    X(106, OMP_BINDING, omp_binding)

// clang-format on

#endif
