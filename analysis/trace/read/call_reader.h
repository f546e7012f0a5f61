/* Reads the calls of one stream of a trace in order. It loads a few kilobytes at a time and keeps
 * no file open in between, so that thousands of readers can be active at once. */
#ifndef ANALYSIS_TRACE_READ_CALL_READER_H
#define ANALYSIS_TRACE_READ_CALL_READER_H

#include "analysis/trace/read/index.h"

/* One thing that a call did, such as starting a send or completing a request. format/trace.h says
 * what the fields mean for each kind. */
struct call_item {
    enum format_trace_kind kind;
    /* `peer` and `tag` must not be adjacent. The compiler would copy them with one load, which
     * stalls because the decoder has just stored the tag. */
    int32_t peer;
    uint32_t call; /* the call that created the operation; an earlier one if it is persistent */
    int32_t tag;
    uint64_t comm, bytes, extra, request;
};

struct call_reader {
    const struct rank_index *index;
    const struct index_stream *stream;
    bool times_only; /* it leaves out all items but runs of polls */

    /* The current call. */
    bool present;    /* false at the end of the stream */
    bool unfinished; /* the call never returned */
    uint32_t site;   /* its number in the rank's index */
    uint32_t call;
    uint64_t start, end; /* in ticks */
    ARRAY(struct call_item) items;

    bool failed; /* the file changed or went away */
    uint32_t next_extent;
    uint64_t offset, left;     /* the part of the current extent that is not yet loaded */
    const uint8_t *at, *limit; /* the loaded bytes that are not yet decoded */
    const uint8_t *safe;       /* an event that starts before this is loaded in full */
    const uint8_t *quick;      /* the fast paths apply while `at` is below this */
    struct call_buffer *buffer;
};

/* Opens one of the index's streams, at its first call. */
void call_reader_open(struct call_reader *reader, const struct rank_index *index, size_t stream,
                      bool times_only);
void call_reader_free(struct call_reader *reader);

/* Moves to the next call, and returns `present`. */
bool call_reader_next(struct call_reader *reader);

/* Moves to the first call that ends after `ticks`, and returns the site of the call before it. The
 * reader must be `times_only`, and its current call must end by `ticks`. */
uint32_t call_reader_skip(struct call_reader *reader, uint64_t ticks);

/* If the current call stands for a run of tests or probes that found nothing, returns its item. The
 * item's `bytes` is the number of those polls. Otherwise returns NULL. */
static inline const struct call_item *call_reader_polls(const struct call_reader *reader) {
    const struct call_item *first = reader->items.items;
    return reader->items.count && first->kind == FORMAT_TRACE_POLLS ? first : NULL;
}

/* Returns the ticks that the current call spent in MPI, which leaves out the gaps between polls. */
static inline uint64_t call_reader_ticks_in_mpi(const struct call_reader *reader) {
    const struct call_item *polls = call_reader_polls(reader);
    uint64_t length = reader->end - reader->start;
    if (!polls)
        return length;
    return polls->extra > length >> FORMAT_TRACE_SHIFT
               ? 0
               : length - (polls->extra << FORMAT_TRACE_SHIFT);
}

/* Returns how much of `time`, a part of the current call, was spent in MPI. */
static inline int64_t call_reader_time_in_mpi(const struct call_reader *reader, int64_t time) {
    if (!call_reader_polls(reader))
        return time;
    uint64_t inside = call_reader_ticks_in_mpi(reader), length = reader->end - reader->start;
    return inside < length ? (int64_t)((double)time * (double)inside / (double)length) : time;
}

/* Prefetches what one reader's next calls will need, while another reader is in use. A processor
 * drops most of a burst of prefetches, so call_prefetch_step() issues a few at a time. */
struct call_prefetch {
    const char *at, *end;
};

/* `reader` may be NULL. */
struct call_prefetch call_prefetch_begin(const struct call_reader *reader);

static inline void call_prefetch_step(struct call_prefetch *prefetch) {
    enum { LINES = 8 };
    if (prefetch->at >= prefetch->end)
        return;
#pragma GCC unroll 8
    for (size_t i = 0; i < LINES; i++)
        __builtin_prefetch(prefetch->at + i * MEMORY_LINE_BYTES, 1);
    prefetch->at += (size_t)LINES * MEMORY_LINE_BYTES;
}

#endif
