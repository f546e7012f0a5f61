/* Defines the kinds of counter table: what a row's two keys and its values mean, and how values
 * merge. */
#ifndef FORMAT_TABLES_H
#define FORMAT_TABLES_H

#include <stdint.h>

enum format_table_type {
    FORMAT_TABLE_SAMPLES,      /* keys: stack, enum format_stack_end */
    FORMAT_TABLE_MPI_CALLS,    /* keys: stack, the call's number in an mpi_call record */
    FORMAT_TABLE_MPI_MESSAGES, /* keys: peer's world rank + 1 (0: none), format_message_key() */
    FORMAT_TABLE_FPE,          /* keys: stack, enum format_fpe_kind */
    FORMAT_TABLE_HEAP,         /* keys: stack, format_heap_key() */
    FORMAT_TABLE_IO,           /* keys: stack, format_io_key() */
    FORMAT_TABLE_OMP,          /* keys: see omp.h */
    FORMAT_TABLE_NUMA_TOUCHES, /* keys: stack, format_touches_key() in records/numa.h */
    FORMAT_TABLE_NUMA_USES,    /* keys: stack, format_uses_key() */
    FORMAT_TABLE_TYPES
};

/* How far a stack walk got. */
enum format_stack_end {
    FORMAT_STACK_WHOLE,    /* to the thread's or coroutine's first frame, or to the depth asked */
    FORMAT_STACK_BROKEN,   /* to a frame that could not be unwound */
    FORMAT_STACK_TOO_DEEP, /* to the runtime's limit */
};

/* `periods` is the samples' weight: the sampler's periods, including overruns. A sampler of wall
 * time also gives the CPU time that the thread used meanwhile. */
enum { FORMAT_SAMPLES_COUNT, FORMAT_SAMPLES_PERIODS, FORMAT_SAMPLES_CPU_NS };

/* A row may hold bytes but no calls, for a receive that was started in an earlier interval. Its
 * minimum is then UINT64_MAX. */
enum {
    FORMAT_CALLS_COUNT,
    FORMAT_CALLS_TICKS,
    FORMAT_CALLS_MIN_TICKS,
    FORMAT_CALLS_MAX_TICKS,
    FORMAT_CALLS_BYTES_SENT,
    FORMAT_CALLS_BYTES_RECEIVED,
};

enum { FORMAT_MESSAGES_COUNT, FORMAT_MESSAGES_BYTES };

enum format_message_kind {
    FORMAT_MESSAGE_SENT,
    FORMAT_MESSAGE_RECEIVED,
    FORMAT_MESSAGE_PUT,        /* one-sided, towards the peer */
    FORMAT_MESSAGE_GOT,        /* one-sided, from the peer */
    FORMAT_MESSAGE_COLLECTIVE, /* no peer; the larger of the bytes sent and received */
    FORMAT_MESSAGE_FILE,       /* no peer; MPI-IO */
    FORMAT_MESSAGE_KINDS
};

/* Size class 0 holds empty messages, and class N those of 2^(N-1) to 2^N - 1 bytes. */
enum { FORMAT_SIZE_CLASSES = 65, FORMAT_MESSAGE_KIND_SHIFT = 7 };

static inline uint64_t format_message_key(enum format_message_kind kind, uint64_t bytes) {
    uint64_t size_class = bytes ? 64 - (uint64_t)__builtin_clzll(bytes) : 0;
    return (uint64_t)kind << FORMAT_MESSAGE_KIND_SHIFT | size_class;
}

enum format_fpe_kind {
    FORMAT_FPE_INVALID,
    FORMAT_FPE_DIVIDE_BY_ZERO,
    FORMAT_FPE_OVERFLOW,
    FORMAT_FPE_UNDERFLOW,
    FORMAT_FPE_KINDS
};

/* A pause is a stretch of time in which exceptions of that kind came too fast to trap, and so were
 * not counted. It is counted in the row of the exception before it. The ticks are as
 * ssrt_ticks_since_start() gives them. */
enum { FORMAT_FPE_COUNT, FORMAT_FPE_PAUSES, FORMAT_FPE_FIRST_TICKS };

/* A release is counted for the stack that allocated the block, so the stack id belongs to the
 * allocating thread's stream. `age` is the number of intervals since the allocation, modulo 2^30. A
 * release's `end` is 0. */
enum { FORMAT_END_BITS = 2, FORMAT_HEAP_THREAD_BITS = 32 };

static inline uint64_t format_heap_key(uint64_t age, uint32_t thread, enum format_stack_end end) {
    return (age << FORMAT_HEAP_THREAD_BITS | thread) << FORMAT_END_BITS | end;
}

/* Each new peak of the heap within an interval has a higher mark than the one before. A row holds
 * the mark of the last peak before the row's own last change, and its net change since that peak,
 * in two's complement. So the rows of this table must be read one by one: the last two values mean
 * nothing once rows are merged. */
enum {
    FORMAT_HEAP_ALLOCATIONS,
    FORMAT_HEAP_BYTES,
    FORMAT_HEAP_FREES,
    FORMAT_HEAP_FREED_BYTES,
    FORMAT_HEAP_MARK,
    FORMAT_HEAP_BLOCKS_SINCE,
    FORMAT_HEAP_BYTES_SINCE,
};

enum format_io_kind {
    FORMAT_IO_READ,
    FORMAT_IO_WRITE,
    FORMAT_IO_OPEN,
    FORMAT_IO_CLOSE,
    FORMAT_IO_SEEK,
    FORMAT_IO_SYNC,
    FORMAT_IO_KINDS
};

enum { FORMAT_IO_KIND_BITS = 4 };

/* `file` is the id in an io_file record. */
static inline uint64_t format_io_key(uint32_t file, enum format_io_kind kind,
                                     enum format_stack_end end) {
    return ((uint64_t)file << FORMAT_IO_KIND_BITS | kind) << FORMAT_END_BITS | end;
}

static inline enum format_io_kind format_io_key_kind(uint64_t key) {
    return (enum format_io_kind)(key >> FORMAT_END_BITS & ((1 << FORMAT_IO_KIND_BITS) - 1));
}

static inline uint64_t format_io_key_file(uint64_t key) {
    return key >> (FORMAT_END_BITS + FORMAT_IO_KIND_BITS);
}

/* Extracts how far the stack walk got from a heap or io key. */
static inline enum format_stack_end format_key_end(uint64_t key) {
    return (enum format_stack_end)(key & ((1 << FORMAT_END_BITS) - 1));
}

/* A transfer counts as small if it moves at least one byte but fewer than this. */
enum { FORMAT_IO_SMALL_BYTES = 4096 };
enum {
    FORMAT_IO_COUNT,
    FORMAT_IO_TICKS,
    FORMAT_IO_MAX_TICKS,
    FORMAT_IO_BYTES,
    FORMAT_IO_SMALL,
    FORMAT_IO_ERRORS,
};

enum { FORMAT_VALUES_MAX = 8 };
enum format_merge { FORMAT_SUM, FORMAT_MIN, FORMAT_MAX };

struct format_table_shape {
    const char *name;
    const char *keys[2];
    unsigned values;
    struct {
        const char *name;
        enum format_merge merge;
    } value[FORMAT_VALUES_MAX];
};

/* The shapes are defined in the header so that, for a constant type, the compiler folds them into
 * the recording code. */
static const struct format_table_shape format_table_shapes[FORMAT_TABLE_TYPES] = {
    [FORMAT_TABLE_SAMPLES] = {"samples",
                              {"stack", "end"},
                              3,
                              {{"count", FORMAT_SUM},
                               {"periods", FORMAT_SUM},
                               {"cpu_ns", FORMAT_SUM}}},
    [FORMAT_TABLE_MPI_CALLS] = {"mpi_calls",
                                {"stack", "call"},
                                6,
                                {{"count", FORMAT_SUM},
                                 {"ticks", FORMAT_SUM},
                                 {"min_ticks", FORMAT_MIN},
                                 {"max_ticks", FORMAT_MAX},
                                 {"bytes_sent", FORMAT_SUM},
                                 {"bytes_received", FORMAT_SUM}}},
    [FORMAT_TABLE_MPI_MESSAGES] = {"mpi_messages",
                                   {"peer", "class"},
                                   2,
                                   {{"count", FORMAT_SUM}, {"bytes", FORMAT_SUM}}},
    [FORMAT_TABLE_FPE] = {"fpe",
                          {"stack", "kind"},
                          3,
                          {{"count", FORMAT_SUM},
                           {"pauses", FORMAT_SUM},
                           {"first_ticks", FORMAT_MIN}}},
    [FORMAT_TABLE_HEAP] = {"heap",
                           {"stack", "origin"},
                           7,
                           {{"allocations", FORMAT_SUM},
                            {"bytes", FORMAT_SUM},
                            {"frees", FORMAT_SUM},
                            {"freed_bytes", FORMAT_SUM},
                            {"mark", FORMAT_MAX},
                            {"blocks_since", FORMAT_SUM},
                            {"bytes_since", FORMAT_SUM}}},
    [FORMAT_TABLE_IO] = {"io",
                         {"stack", "use"},
                         6,
                         {{"count", FORMAT_SUM},
                          {"ticks", FORMAT_SUM},
                          {"max_ticks", FORMAT_MAX},
                          {"bytes", FORMAT_SUM},
                          {"small", FORMAT_SUM},
                          {"errors", FORMAT_SUM}}},
    [FORMAT_TABLE_OMP] = {"omp",
                          {"where", "what"},
                          2,
                          {{"count", FORMAT_SUM}, {"ticks", FORMAT_SUM}}},
    [FORMAT_TABLE_NUMA_TOUCHES] = {"numa_touches",
                                   {"stack", "where"},
                                   4,
                                   {{"samples", FORMAT_SUM},
                                    {"bytes", FORMAT_SUM},
                                    {"huge_bytes", FORMAT_SUM},
                                    {"variance", FORMAT_SUM}}},
    [FORMAT_TABLE_NUMA_USES] = {"numa_uses",
                                {"stack", "memory"},
                                3,
                                {{"samples", FORMAT_SUM},
                                 {"checks", FORMAT_SUM},
                                 {"moved", FORMAT_SUM}}},
};

static inline uint64_t format_merge(enum format_merge how, uint64_t a, uint64_t b) {
    if (how == FORMAT_SUM)
        return a + b;
    return (how == FORMAT_MIN) == (a < b) ? a : b;
}

#endif
