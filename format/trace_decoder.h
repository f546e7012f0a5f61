/* Decodes and checks the events that trace.h writes. The bytes are untrusted. Nothing here
 * allocates. */
#ifndef FORMAT_TRACE_DECODER_H
#define FORMAT_TRACE_DECODER_H

#include "format/trace_items.h"

enum {
    FORMAT_TRACE_EVENT_MAX = 160, /* bytes of an item, its times and a start before it */
    FORMAT_TRACE_SHORT_MAX = 7,   /* bytes of a predicted item with short times */
    FORMAT_TRACE_CALLS = 1 << 12,
    FORMAT_TRACE_TICKS_BITS = 62, /* a later time is treated as damage */
    FORMAT_TRACE_SPARE_BITS = 7,
};

#define FORMAT_TRACE_CLOCK_MAX ((UINT64_C(1) << (FORMAT_TRACE_TICKS_BITS - FORMAT_TRACE_SHIFT)) - 1)

struct format_trace_decoder {
    uint64_t sequence, clock, next_request;
    uint32_t thread;
    bool started;
    struct format_trace_item slots[FORMAT_TRACE_SLOTS];
    /* A small hash table that saves the keys of items which lost their slots to others. */
    struct format_trace_spare {
        uint32_t what, stack, key;
    } spares[1 << FORMAT_TRACE_SPARE_BITS];
};

/* One decoded item. Only the last item of a call has times. */
struct format_trace_event {
    /* It is valid until the next event. The caller may cache a value in its `key`. That is either
     * 0, or what the caller set for the same site and `what` since the last start. */
    struct format_trace_item *item;
    enum format_trace_kind kind;
    uint32_t call, thread;
    bool last;
    uint64_t sequence;   /* the chunk's position in its stream */
    uint64_t request;    /* the request that it begins or ends */
    uint64_t start, end; /* absolute ticks */
};

static inline uint32_t format_trace_made_by(const struct format_trace_item *item) {
    return item->what >> FORMAT_TRACE_MADE_BY_SHIFT;
}

static inline uint32_t format_trace_call_of(const struct format_trace_item *item) {
    return item->what >> FORMAT_TRACE_CALL_SHIFT & (FORMAT_TRACE_CALLS - 1);
}

static inline enum format_trace_kind format_trace_kind_of(const struct format_trace_item *item) {
    return (enum format_trace_kind)(item->what >> FORMAT_TRACE_KIND_SHIFT & 15);
}

/* Call this before each chunk. */
void format_trace_decoder_reset(struct format_trace_decoder *decoder);

/* The slow path of format_trace_next(). Returns the item's slot, or NULL. */
struct format_trace_item *format_trace_decode_new(struct format_trace_decoder *decoder,
                                                  const uint8_t **at, const uint8_t *end);

const char *format_trace_kind_name(enum format_trace_kind kind);

/* Decodes a varint, with fast paths for the usual one or two bytes. */
FORMAT_TRACE_INLINE bool format_trace_number(const uint8_t **at, const uint8_t *end,
                                             uint64_t *value) {
    const uint8_t *bytes = *at;
    if (__builtin_expect(end - bytes >= 2, 1)) {
        if (bytes[0] < 0x80) {
            *value = bytes[0];
            *at += 1;
            return true;
        }
        if (bytes[1] < 0x80) {
            *value = (uint64_t)bytes[0] - 0x80 + ((uint64_t)bytes[1] << 7);
            *at += 2;
            return true;
        }
    }
    return format_varint_get(at, end, value);
}

/* Returns the end of a varint, or NULL if it has more than three bytes. */
FORMAT_TRACE_INLINE const uint8_t *format_trace_short_number(const uint8_t *at, uint64_t *value) {
    *value = at[0];
    if (at[0] < 0x80)
        return at + 1;
    *value += ((uint64_t)at[1] << 7) - (1 << 7);
    if (__builtin_expect(at[1] < 0x80, 1))
        return at + 2;
    *value += ((uint64_t)at[2] << 14) - (1 << 14);
    return at[2] < 0x80 ? at + 3 : NULL;
}

/* A faster format_trace_times(), for times of up to a few milliseconds. It does not check the
 * clock, and may read FORMAT_TRACE_SHORT_MAX - 1 bytes. Returns their end, or NULL if the times are
 * longer. */
FORMAT_TRACE_INLINE const uint8_t *format_trace_short_times(const uint8_t *at, uint64_t *clock,
                                                            uint64_t *start) {
    uint64_t gap, length;
    if (!(at = format_trace_short_number(at, &gap)) ||
        !(at = format_trace_short_number(at, &length)))
        return NULL;
    *start = *clock + gap;
    *clock = *start + length;
    return at;
}

/* Decodes the times that follow a call's last item, and moves the clock to the call's end. */
FORMAT_TRACE_INLINE bool format_trace_times(const uint8_t **at, const uint8_t *end, uint64_t *clock,
                                            uint64_t *start) {
    uint64_t gap, length;
    if (!format_trace_number(at, end, &gap) || !format_trace_number(at, end, &length))
        return false;
    *start = *clock + gap;
    *clock = *start + length;
    return (gap | length | *clock) <= FORMAT_TRACE_CLOCK_MAX;
}

/* Returns the request that an item begins or ends. Call it once for each item. */
FORMAT_TRACE_INLINE uint64_t format_trace_request(struct format_trace_decoder *decoder,
                                                  const struct format_trace_item *item) {
    return format_trace_kind_of(item) >= FORMAT_TRACE_START_SEND
               ? decoder->next_request++
               : decoder->next_request - item->extra;
}

/* Decodes the item at *at, which must be below `end`, and advances *at. Returns false if there is
 * no item. *at is then NULL if the bytes are damaged, or `end` if only a start remained. */
FORMAT_TRACE_INLINE bool format_trace_next(struct format_trace_decoder *decoder, const uint8_t **at,
                                           const uint8_t *end, struct format_trace_event *event) {
    struct format_trace_item *item;
    if (__builtin_expect(**at && decoder->started, 1)) {
        item = &decoder->slots[*(*at)++];
        item->tag += item->tag_step;
    } else {
        const uint8_t *rest = *at; /* a copy, so that the caller's pointer can stay in a register */
        item = format_trace_decode_new(decoder, &rest, end);
        *at = rest;
        if (!item)
            return false;
    }
    event->item = item;
    event->kind = format_trace_kind_of(item);
    event->call = format_trace_call_of(item);
    event->thread = decoder->thread;
    event->sequence = decoder->sequence;
    event->last = !(item->what & FORMAT_TRACE_MORE);
    event->request = format_trace_request(decoder, item);
    uint64_t clock = decoder->clock, start = clock;
    if (event->last && !format_trace_times(at, end, &clock, &start)) {
        *at = NULL;
        return false;
    }
    decoder->clock = clock;
    event->start = start << FORMAT_TRACE_SHIFT;
    event->end = clock << FORMAT_TRACE_SHIFT;
    return true;
}

/* The limits of format_trace_skim() on entry, and its results on return. */
struct format_trace_skim {
    uint64_t ticks; /* in: the latest end to skip; out: where the last call ended */
    uint64_t first_request, last_request; /* in: the requests that skipped calls may end */
    uint32_t calls;                       /* in: the most calls to skip; out: how many were */
    uint32_t key;                         /* out: the last skipped call's key, if there was one */
};

/* Skips items within the limits of `skim`, several times faster than format_trace_next() decodes
 * them. It skips only items that start below `safe`, were predicted and, if they end a call, have a
 * key and short times. FORMAT_TRACE_SHORT_MAX bytes must be readable from any place below `safe`.
 * Returns the first item that it did not skip. */
const uint8_t *format_trace_skim(struct format_trace_decoder *decoder, const uint8_t *at,
                                 const uint8_t *safe, struct format_trace_skim *skim);

/* The same, but faster still, and limited only by `ticks`. It leaves `calls` as it is, and the
 * decoder's tags and requests are wrong from then on. */
const uint8_t *format_trace_skim_times(struct format_trace_decoder *decoder, const uint8_t *at,
                                       const uint8_t *safe, struct format_trace_skim *skim);

/* The part of a trace chunk that could be read. */
struct format_trace_part {
    const uint8_t *bytes;
    size_t size;
    uint64_t offset; /* of `bytes` in the file */
    uint32_t stream;
    bool whole;
    uint16_t type; /* the chunk's; 0 for MPI's calls */
};

/* Calls `take` for each event. Returns the number of bytes that were valid. */
size_t format_trace_walk(const struct format_trace_part *part, void *context,
                         void (*take)(void *context, uint32_t stream,
                                      const struct format_trace_event *event));

/* A run of evenly spaced ranks in a communicator record's list of members. */
struct format_members_run {
    int64_t count, first, stride;
};

/* Decodes the next run of a list. Returns false at the list's end, or if the rest is damaged. */
bool format_members_next(const uint8_t **at, const uint8_t *end, struct format_members_run *run);

#endif
