/* The interface through which a capture module records events. Each thread has one recorder for
 * each module, so a sample that interrupts a wrapper shares no data with it. A module must not
 * re-enter its own recorder.
 *
 *     struct ssrt_recorder *recorder = ssrt_recorder(MODULE_MPI);
 *     if (recorder && ssrt_ready(recorder, ssrt_ticks()))
 *         ssrt_count(recorder, FORMAT_TABLE_MPI_CALLS, ssrt_site(recorder, caller), call, values);
 *
 * Everything here is async-signal-safe and preserves errno. The inline paths take no lock and make
 * no system call. libssrt owns the recorders, and they stay mapped until the process ends. */
#ifndef LIBSSRT_SDK_RECORDER_H
#define LIBSSRT_SDK_RECORDER_H

#include "format/layout.h"
#include "format/records.h"
#include "format/tables.h"
#include "format/trace.h"
#include "libssrt/sdk/system.h"
#include "settings/experiments.h"

#define SSRT_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define SSRT_INLINE static inline __attribute__((always_inline))

/* The words that events check. The kernel zeroes them in a child process, however that
 * was created. */
struct ssrt_live {
    /* Changes at each caliper point, clear and library unload. It is 0 while nothing is being
     * recorded. */
    uint64_t epoch;
    uint64_t due_ticks; /* when the next heartbeat or periodic caliper point is due */
    /* The time of the last caliper point, clear, suspend or restart, or of the file's failure. */
    uint64_t boundary_ticks;
};

struct ssrt_log {
    struct format_chunk *chunk;
    uint32_t stream;
    uint32_t next_size;
};

struct ssrt_table {
    struct format_row **slots; /* a hash index of the rows, at most half full; never NULL */
    uint32_t mask, capacity;
    struct format_table *file;
    size_t moved; /* the bytes of rows that went to the log because the table was full */
};

enum { SSRT_SITE_BITS = 8 };

struct ssrt_site {
    uintptr_t return_address;
    uint32_t stack;
};

struct ssrt_recorder {
    const struct ssrt_live *live;
    uint64_t epoch;
    /* An event that ends at this time or later takes the slow path. It is never after the process's
     * own `due_ticks`, and never 0: modules pass the time 0 to mean that nothing is due. */
    uint64_t due_ticks;
    uint64_t events; /* the module counts its samples or calls here, for SSRT_OP_EVENT_COUNT */
    struct ssrt_table tables[FORMAT_TABLE_TYPES];
    struct ssrt_log log;
    uint32_t thread, interval, clears;
    int pid; /* the owning process; in a forked child it shows that the recorder is the parent's */
    uint64_t unloads;           /* loadmap_unloads() when `sites` was last emptied */
    struct ssrt_stacks *stacks; /* private to libssrt/stack; NULL at first */
    struct ssrt_site sites[1 << SSRT_SITE_BITS];
    struct format_series *series; /* in the file; NULL until series.h's functions need it */
    struct ssrt_log trace_log;
    uint16_t trace_type;              /* of its trace chunks; any module but MPI's must set it */
    struct format_trace_writer trace; /* set up only in a run that traces */
    /* If the module times calls for the account, this returns the thread's total so far. */
    uint64_t (*ticks_in_calls)(const struct ssrt_recorder *recorder);
    /* If it is not NULL, this is called when a table has been emptied. A module that keeps pointers
     * to rows must drop them then. */
    void (*forget_rows)(struct ssrt_recorder *recorder);
    const struct ssrt_stack_root *stack_root; /* its thread's, or NULL; see stack.h */
    /* `thread_size` bytes for the module's own use. They are zero in a new recorder. A recorder
     * that is reused holds what the previous thread left there. */
    _Alignas(64) char state[];
};

/* What a thread's stacks begin with while it is in an OpenMP region; see stack.h. */
struct ssrt_stack_root {
    uint64_t word;        /* a stack_root record's fields, packed; 0 for none */
    const uint64_t *open; /* or NULL; it holds the word's stream and stack until the region ends */
};

/* The first member of a thread's state. The rest, in base/thread.h, is private to libssrt. */
struct ssrt_recorders {
    struct ssrt_recorder *of[MODULE_COUNT];
    struct ssrt_stack_root stack_root;
};

SSRT_PRIVATE extern SSRT_THREAD_LOCAL struct ssrt_recorders *ssrt_self;
SSRT_PRIVATE extern bool ssrt_ticks_are_cycles;

/* The runtime and the modules increment this around their own calls of libc, so that the heap and
 * io experiments do not record those calls. */
SSRT_PRIVATE extern SSRT_THREAD_LOCAL unsigned ssrt_thread_in_runtime;

/* The slow paths of the inline functions below. */
SSRT_PRIVATE struct ssrt_recorder *ssrt_recorder_adopt(enum module_id module);
SSRT_PRIVATE bool ssrt_recorder_catch_up(struct ssrt_recorder *recorder, uint64_t now);
SSRT_PRIVATE struct format_row *ssrt_table_insert(struct ssrt_recorder *recorder,
                                                  enum format_table_type type, uint64_t key0,
                                                  uint64_t key1);
SSRT_PRIVATE uint64_t ssrt_monotonic_ns(void);

/* Returns the calling thread's recorder, or NULL if the module is not running in this process. */
SSRT_INLINE struct ssrt_recorder *ssrt_recorder(enum module_id module) {
    struct ssrt_recorders *self = ssrt_self;
    return SSRT_LIKELY(self) ? self->of[module] : ssrt_recorder_adopt(module);
}

SSRT_INLINE uint64_t ssrt_ticks(void) {
    return SSRT_LIKELY(ssrt_ticks_are_cycles) ? arch_cycles() : ssrt_monotonic_ns();
}

/* Converts ticks to the form that records hold, which counts from the start of the experiment in
 * this process. */
SSRT_PRIVATE uint64_t ssrt_ticks_since_start(uint64_t ticks);

/* Whether the recorder can be used as it is. This is the fast path of ssrt_ready(), and changes
 * nothing. */
SSRT_INLINE bool ssrt_is_up_to_date(const struct ssrt_recorder *recorder, uint64_t now) {
    return SSRT_LIKELY(recorder->epoch ==
                           __atomic_load_n(&recorder->live->epoch, __ATOMIC_RELAXED) &&
                       now < recorder->due_ticks);
}

/* Whether to record an event that ends at `now`. Call it before each event's use of the recorder:
 * it moves the recorder to the current caliper interval, and creates the file if that was
 * postponed. */
SSRT_INLINE bool ssrt_ready(struct ssrt_recorder *recorder, uint64_t now) {
    return ssrt_is_up_to_date(recorder, now) || ssrt_recorder_catch_up(recorder, now);
}

/* Like ssrt_ready(), but also succeeds while the experiment is suspended. It is for events that
 * must always be counted, such as the release of a block that was recorded earlier. */
SSRT_PRIVATE bool ssrt_recorder_follow(struct ssrt_recorder *recorder);

/* Whether there has been no caliper point or clear since the last ssrt_ready() or
 * ssrt_recorder_follow(). */
SSRT_PRIVATE bool ssrt_recorder_is_current(const struct ssrt_recorder *recorder);

SSRT_INLINE uint32_t ssrt_table_hash(uint64_t key0, uint64_t key1) {
    return (uint32_t)((key0 * 0x9e3779b97f4a7c15u + key1 * 0xd6e8feb86659fd93u) >> 40);
}

/* Returns the row with these keys in the current interval, or NULL if the file can take no more.
 * The pointer is valid until the next use of the recorder. For speed, `type` should be a constant
 * here and below. */
SSRT_INLINE struct format_row *ssrt_row(struct ssrt_recorder *recorder, enum format_table_type type,
                                        uint64_t key0, uint64_t key1) {
    const struct ssrt_table *table = &recorder->tables[type];
    struct format_row *row;
    for (uint32_t at = ssrt_table_hash(key0, key1); (row = table->slots[at & table->mask]); at++)
        if (SSRT_LIKELY(row->key[0] == key0 && row->key[1] == key1))
            return row;
    return ssrt_table_insert(recorder, type, key0, key1);
}

/* Returns how many bytes into a row's values the copy lies that is current after `updates`. */
SSRT_INLINE size_t ssrt_row_offset(uint64_t updates, enum format_table_type type) {
    return -(updates & 1) & (format_table_shapes[type].values * sizeof(uint64_t));
}

SSRT_INLINE const uint64_t *ssrt_row_values(const struct format_row *row,
                                            enum format_table_type type) {
    return (const void *)((const char *)row->values + ssrt_row_offset(row->updates, type));
}

/* A row holds two copies of its values, and the low bit of `updates` says which is current. The
 * merge writes the other copy and then switches, so the row is whole even if the process is killed
 * halfway. */
SSRT_INLINE void ssrt_row_merge(struct format_row *row, enum format_table_type type,
                                const uint64_t *values) {
    const struct format_table_shape *shape = &format_table_shapes[type];
    uint64_t updates = row->updates;
    const uint64_t *current = ssrt_row_values(row, type);
    uint64_t *next = (void *)((char *)row->values + ssrt_row_offset(updates + 1, type));
#pragma GCC unroll 8
    for (unsigned i = 0; i < shape->values; i++)
        next[i] = format_merge(shape->value[i].merge, current[i], values[i]);
    __atomic_store_n(&row->updates, updates + 1, __ATOMIC_RELEASE);
}

/* Merges `values` into the row with these keys in the current interval. */
SSRT_INLINE void ssrt_count(struct ssrt_recorder *recorder, enum format_table_type type,
                            uint64_t key0, uint64_t key1, const uint64_t *values) {
    struct format_row *row = ssrt_row(recorder, type, key0, key1);
    if (row)
        ssrt_row_merge(row, type, values);
}

/* Appends a record to the recorder's stream. Returns false if the file can take no more. */
SSRT_PRIVATE bool ssrt_record(struct ssrt_recorder *recorder, enum format_record_type type,
                              const void *fields);

/* Whether a call that began at `start` spans a boundary. Ask after ssrt_ready(), whatever that
 * returned. If so, count the call without its time, and pass the time to ssrt_record_span(). */
SSRT_INLINE bool ssrt_spans(const struct ssrt_recorder *recorder, uint64_t start) {
    return !SSRT_LIKELY(start >=
                        __atomic_load_n(&recorder->live->boundary_ticks, __ATOMIC_RELAXED));
}

/* Records a call's time, for the analysis to divide among the recorded parts of the intervals that
 * it spans. The caller gives `start` and `end` as ssrt_ticks() does, and leaves `thread` unset.
 * Returns false if the file can take no more. */
SSRT_PRIVATE bool ssrt_record_span(struct ssrt_recorder *recorder, struct format_span_record span);

/* If recording was cut short after `ticks`, makes the file say that it was cut short then. This is
 * for a call that could not be recorded, whose time would otherwise pass for computation. */
SSRT_PRIVATE void ssrt_record_loss(uint64_t ticks);

/* Appends a record to stream 0, the process's own stream, taking the runtime's lock. If the file is
 * postponed, this does not create it: the record waits in memory. */
SSRT_PRIVATE void ssrt_record_for_process(enum format_record_type type, const void *fields);

/* Adds a state chunk to the file and returns its zeroed payload, which stays mapped. Returns NULL
 * if the file can take no more. In a forked child the payload turns into private memory, so writing
 * to it is harmless. Pass NULL as `recorder` for a chunk of stream 0. */
SSRT_PRIVATE void *ssrt_state_chunk(struct ssrt_recorder *recorder, uint16_t type, size_t size);

#endif
