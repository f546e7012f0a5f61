/* Writes a thread's MPI calls as timed events, as docs/reference/file-format-trace.md specifies.
 * After a call has returned, and if it is being recorded:
 *
 *     struct format_trace_call traced = {.stack = stack, .call = id};
 *     request = format_trace_add(writer, &traced, operation);    for each, in MPI's order, if any
 *     format_trace_end(writer, &traced, start_ticks, end_ticks);
 *
 * A test or probe that found nothing calls format_trace_poll() instead. A call made from a callback
 * inside another call is best left out unless it has operations, because the outer call then
 * appears to start where the inner one ended. A call that never returns is not in the trace; it is
 * read from the thread's state in the file.
 *
 * Writer and decoder keep the same table of slots, each holding a recent item. An item that its
 * slot predicts is written as just the slot's number, and any other as its differences from the
 * slot.
 *
 * Nothing here takes a lock, makes a system call or allocates, except through `refill`. */
#ifndef FORMAT_TRACE_H
#define FORMAT_TRACE_H

#include "format/layout.h"
#include "format/varint.h"

#define FORMAT_TRACE_INLINE static inline __attribute__((always_inline))
#define FORMAT_TRACE_LIKELY(condition) __builtin_expect(!!(condition), 1)

/* The kinds of operation. Beside each are the fields that it uses; the others are 0. A message to
 * or from MPI_PROC_NULL is not an operation. */
enum format_trace_kind {
    FORMAT_TRACE_NOTHING,
    FORMAT_TRACE_POLLS, /* made by format_trace_poll() */
    /* These begin and finish within the call, or have no request that can be tracked. */
    FORMAT_TRACE_SEND,       /* made_by comm peer tag bytes */
    FORMAT_TRACE_RECEIVE,    /* made_by comm peer tag bytes, from the status */
    FORMAT_TRACE_COLLECTIVE, /* made_by comm, peer: the root, tag: the ordinal, bytes received */
    FORMAT_TRACE_PROBE,      /* comm peer tag bytes of a message that stays in the queue */
    /* These end `request`. */
    FORMAT_TRACE_COMPLETE,  /* for a receive, also peer tag bytes, from the status */
    FORMAT_TRACE_CANCELLED, /* the status says that it was cancelled */
    FORMAT_TRACE_ABANDONED, /* freed while it was active, or failed */
    /* These begin a request; a persistent one begins anew at each start. */
    FORMAT_TRACE_START_SEND,
    FORMAT_TRACE_START_RECEIVE, /* made_by comm peer tag, which may be FORMAT_TRACE_ANY */
    FORMAT_TRACE_START_COLLECTIVE,
    /* Like PROBE, but takes the message; MPI_Mrecv or MPI_Imrecv's wait ends it. */
    FORMAT_TRACE_MATCHED,
    FORMAT_TRACE_KINDS
};

enum {
    /* A peer outside MPI_COMM_WORLD, or a root that is absent or unknown. */
    FORMAT_TRACE_NOBODY = -1,
    FORMAT_TRACE_ANY = -2, /* a wildcard source or tag */
};

/* One operation of a call. A collective's ordinal is the number of collectives begun on its
 * communicator before it, whether or not they were recorded. MPI_Finalize counts as a collective on
 * MPI_COMM_WORLD. */
struct format_trace_operation {
    enum format_trace_kind kind;
    uint32_t made_by; /* the call that made a persistent request, such as MPI_Bcast_init; or 0 */
    uint64_t comm;    /* a communicator record's id, or 0 if it has none */
    int32_t peer;     /* a rank in MPI_COMM_WORLD */
    int32_t tag;
    uint64_t bytes; /* of the message; for a collective, those sent */
    union {
        uint64_t request; /* from format_trace_add(), on any thread of the process */
        uint64_t received;
    };
};

struct format_trace_call {
    uint32_t stack, call; /* as in the table of calls; a call's number is below 4096 */
    uint32_t operations;
    /* Held back, so that it is encoded together with the call. */
    struct format_trace_operation last;
};

enum {
    FORMAT_TRACE_SHIFT = 4, /* times are in units of 16 ticks */
    FORMAT_TRACE_SLOTS = 256,
    FORMAT_TRACE_ROOM = 256,       /* bytes for a start, a run of polls and an item */
    FORMAT_TRACE_STREAM_SHIFT = 40 /* a request's number is its stream above a serial number */
};

/* An item is one operation together with its call. A slot holds the last item that was written
 * through it. */
struct format_trace_item {
    uint32_t what, stack;
    uint64_t comm;
    uint32_t peer, tag;
    uint64_t bytes, extra;
    uint32_t tag_step, key;
};

enum {
    FORMAT_TRACE_MORE = 1, /* a flag in `what`: more operations follow, and then the call's times */
    FORMAT_TRACE_KIND_SHIFT = 1,
    FORMAT_TRACE_CALL_SHIFT = 5,
    FORMAT_TRACE_MADE_BY_SHIFT = 17,
};

struct format_trace_writer {
    uint8_t *at;
    uintptr_t limit; /* the fast path applies while `at` is below this */
    struct format_chunk *chunk;
    uint64_t clock, next_request;
    struct {
        uint64_t count, start, end, inside;
        uint32_t stack, call;
    } polls;
    /* Returns the stream's next trace chunk, or NULL if the trace has stopped. */
    struct format_chunk *(*refill)(struct format_trace_writer *writer);
    /* If it is not NULL, this is called whenever the chunk's records have grown. Any thread may set
     * it. */
    void (*published)(struct format_trace_writer *writer);
    uint32_t thread, chunks;
    bool wrote_start, stopped;
    struct format_trace_item slots[FORMAT_TRACE_SLOTS];
};

/* Sets up a zeroed writer. Call it again whenever another thread takes the writer over. `stream`
 * must not be 0. */
void format_trace_begin(struct format_trace_writer *writer, uint32_t stream, uint32_t thread,
                        struct format_chunk *(*refill)(struct format_trace_writer *));

/* Writes out the run of polls, if there is one. */
void format_trace_flush(struct format_trace_writer *writer);

/* The slow path of format_trace_put(). Returns the end of what it wrote, or NULL if the trace has
 * stopped. */
uint8_t *format_trace_put_new(struct format_trace_writer *writer,
                              const struct format_trace_item *item);

/* Ends a call at `at`, if its times take more than a byte each or run backwards. */
void format_trace_put_times(struct format_trace_writer *writer, uint8_t *at, uint64_t start,
                            uint64_t end);

FORMAT_TRACE_INLINE bool format_trace_is_predicted(const struct format_trace_item *slot,
                                                   const struct format_trace_item *item) {
    return FORMAT_TRACE_LIKELY(slot->what == item->what) &&
           FORMAT_TRACE_LIKELY(slot->stack == item->stack) &&
           FORMAT_TRACE_LIKELY(slot->comm == item->comm) &&
           FORMAT_TRACE_LIKELY(slot->peer == item->peer) &&
           FORMAT_TRACE_LIKELY(slot->tag + slot->tag_step == item->tag) &&
           FORMAT_TRACE_LIKELY(slot->bytes == item->bytes) &&
           FORMAT_TRACE_LIKELY(slot->extra == item->extra);
}

/* Writes the call's last operation as an item. Slot 0 never predicts anything, because a zero byte
 * introduces an item that was not predicted. */
FORMAT_TRACE_INLINE uint8_t *format_trace_put(struct format_trace_writer *writer,
                                              const struct format_trace_call *call, uint32_t more) {
    const struct format_trace_operation *last = &call->last;
    bool ends = last->kind >= FORMAT_TRACE_COMPLETE && last->kind <= FORMAT_TRACE_ABANDONED;
    struct format_trace_item item = {
        .what = more | (uint32_t)last->kind << FORMAT_TRACE_KIND_SHIFT |
                call->call << FORMAT_TRACE_CALL_SHIFT | last->made_by << FORMAT_TRACE_MADE_BY_SHIFT,
        .stack = call->stack,
        .comm = last->comm,
        .peer = (uint32_t)last->peer,
        .tag = (uint32_t)last->tag,
        .bytes = last->bytes,
        .extra = ends ? writer->next_request - last->request : last->received};
    item.key = (item.stack * 0x9e3779b1u + item.peer * 0x85ebca6bu + (uint32_t)item.comm +
                call->operations * 0x27d4eb2fu + item.what) *
               0xc2b2ae35u;
    uint8_t *at = writer->at, index = (uint8_t)(item.key >> 24);
    struct format_trace_item *slot = &writer->slots[index];
    if (FORMAT_TRACE_LIKELY((uintptr_t)at < writer->limit) &&
        format_trace_is_predicted(slot, &item)) {
        slot->tag = item.tag;
        *at++ = index;
    } else {
        /* A copy, so that the fast path can keep `item` in registers. */
        struct format_trace_item copy = item;
        at = format_trace_put_new(writer, &copy);
    }
    writer->next_request += last->kind >= FORMAT_TRACE_START_SEND;
    return at;
}

FORMAT_TRACE_INLINE void format_trace_publish(struct format_trace_writer *writer, uint8_t *end) {
    struct format_chunk *chunk = writer->chunk;
    writer->at = end;
    __atomic_store_n(&chunk->used, (uint32_t)(end - (uint8_t *)(chunk + 1)), __ATOMIC_RELEASE);
    __auto_type published = __atomic_load_n(&writer->published, __ATOMIC_RELAXED);
    if (__builtin_expect(published != NULL, false))
        published(writer);
}

/* Adds an operation to the call. If the operation begins a request, the result is that request's
 * number, which is never 0. */
FORMAT_TRACE_INLINE uint64_t format_trace_add(struct format_trace_writer *writer,
                                              struct format_trace_call *call,
                                              struct format_trace_operation operation) {
    if (call->operations) {
        uint8_t *at = format_trace_put(writer, call, FORMAT_TRACE_MORE);
        if (at)
            format_trace_publish(writer, at);
    }
    call->operations++;
    call->last = operation;
    return writer->next_request;
}

/* Finishes writing a call. `start` and `end` are absolute ticks. */
FORMAT_TRACE_INLINE void format_trace_end(struct format_trace_writer *writer,
                                          const struct format_trace_call *call, uint64_t start,
                                          uint64_t end) {
    uint8_t *at = format_trace_put(writer, call, 0);
    if (__builtin_expect(!at, 0))
        return;
    start >>= FORMAT_TRACE_SHIFT;
    end >>= FORMAT_TRACE_SHIFT;
    uint64_t gap = start - writer->clock, length = end - start;
    if (!FORMAT_TRACE_LIKELY((gap | length) < 0x80)) {
        format_trace_put_times(writer, at, start, end);
        return;
    }
    at[0] = (uint8_t)gap;
    at[1] = (uint8_t)length;
    writer->clock = end;
    format_trace_publish(writer, at + 2);
}

/* Adds a failed poll to the current run, which has the site of its first poll. The run is written
 * when another call ends it, or after a few milliseconds, so a killed process loses no more of it
 * than that. */
FORMAT_TRACE_INLINE void format_trace_poll(struct format_trace_writer *writer, uint32_t stack,
                                           uint32_t call, uint64_t start, uint64_t end) {
    enum { LONGEST_RUN_TICKS = 1 << 24 };
    if (__builtin_expect(end - writer->polls.start > LONGEST_RUN_TICKS || !writer->polls.count,
                         0)) {
        format_trace_flush(writer);
        writer->limit = 0;
        writer->polls.start = start;
        writer->polls.stack = stack;
        writer->polls.call = call;
    }
    writer->polls.count++;
    writer->polls.inside += end > start ? end - start : 0;
    writer->polls.end = end;
}

/* Returns the most bytes that format_members_put() can write for this group. */
static inline size_t format_members_size(int size, const int *list) {
    return (size_t)(list ? size / 2 + 1 : 1) * 3 * 5;
}

/* Writes a group's ranks in MPI_COMM_WORLD: those of `list`, or if that is NULL, from `first` in
 * steps of `stride`. Returns the end of what it wrote. */
uint8_t *format_members_put(uint8_t *out, int size, int first, int stride, const int *list);

#endif
