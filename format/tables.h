/* The kinds of counter table: what a row's two keys and its values mean, and how values merge. */
#ifndef FORMAT_TABLES_H
#define FORMAT_TABLES_H

#include <stdint.h>

enum format_table_type {
    FORMAT_TABLE_SAMPLES,      /* keys: stack, enum format_stack_end */
    FORMAT_TABLE_MPI_CALLS,    /* keys: stack, the call's number in an mpi_call record */
    FORMAT_TABLE_MPI_MESSAGES, /* keys: peer's world rank + 1 (0: none), format_message_key() */
    FORMAT_TABLE_FPE,          /* keys: stack, enum format_fpe_kind */
    FORMAT_TABLE_TYPES
};

/* How far a stack walk got. */
enum format_stack_end {
    FORMAT_STACK_WHOLE,    /* to the thread's or coroutine's first frame, or to the depth asked */
    FORMAT_STACK_BROKEN,   /* to a frame that could not be unwound */
    FORMAT_STACK_TOO_DEEP, /* to the runtime's limit */
};

/* `periods` counts the sampler's periods, overruns included: it is the weight. */
enum { FORMAT_SAMPLES_COUNT, FORMAT_SAMPLES_PERIODS };

/* A row may hold bytes and no calls: a receive that was started in an earlier interval. Its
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

/* An exception that was trapped counts 1. In the estimate it also counts 1, but while a storm is
 * thinned, as many as it stands for. The ticks are ssrt_ticks_since_start()'s. */
enum { FORMAT_FPE_COUNT, FORMAT_FPE_ESTIMATED, FORMAT_FPE_FIRST_TICKS };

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

/* Defined here so that a constant type folds away in the recording path. */
static const struct format_table_shape format_table_shapes[FORMAT_TABLE_TYPES] = {
    [FORMAT_TABLE_SAMPLES] = {"samples",
                              {"stack", "end"},
                              2,
                              {{"count", FORMAT_SUM}, {"periods", FORMAT_SUM}}},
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
                           {"estimated", FORMAT_SUM},
                           {"first_ticks", FORMAT_MIN}}},
};

static inline uint64_t format_merge(enum format_merge how, uint64_t a, uint64_t b) {
    if (how == FORMAT_SUM)
        return a + b;
    return (how == FORMAT_MIN) == (a < b) ? a : b;
}

#endif
