/* Decodes and checks what trace.h writes. The bytes are untrusted. Nothing is allocated. */
#ifndef FORMAT_TRACE_DECODER_H
#define FORMAT_TRACE_DECODER_H

#include "format/trace_items.h"

enum {
    FORMAT_TRACE_EVENT_MAX = 160, /* bytes of an item, its times and a start before it */
    FORMAT_TRACE_CALLS = 1 << 12,
    FORMAT_TRACE_TICKS_BITS = 62, /* later times are damage */
    FORMAT_TRACE_SPARE_BITS = 7,
};

struct format_trace_decoder {
    uint64_t sequence, clock, next_request;
    uint32_t thread;
    bool started;
    struct format_trace_item slots[FORMAT_TRACE_SLOTS];
    /* The keys of items that lost their slots to others, by a hash. */
    struct format_trace_spare {
        uint32_t what, stack, key;
    } spares[1 << FORMAT_TRACE_SPARE_BITS];
};

/* One item. Only the last of a call has times. */
struct format_trace_event {
    /* Valid until the next event. Its `key` is the caller's to set. It is 0, or what was set for
     * the same site and `what` since the last start. */
    struct format_trace_item *item;
    enum format_trace_kind kind;
    uint32_t call, thread;
    bool last;
    uint64_t sequence;   /* of the chunk in its stream */
    uint64_t request;    /* the one that it begins or ends */
    uint64_t start, end; /* absolute ticks */
};

static inline uint32_t format_trace_made_by(const struct format_trace_item *item) {
    return item->what >> FORMAT_TRACE_MADE_BY_SHIFT;
}

static inline enum format_trace_kind format_trace_kind_of(const struct format_trace_item *item) {
    return (enum format_trace_kind)(item->what >> FORMAT_TRACE_KIND_SHIFT & 15);
}

/* Before each chunk. */
void format_trace_decoder_reset(struct format_trace_decoder *decoder);

/* The long path of format_trace_next(): gives the item's slot, or NULL. */
struct format_trace_item *format_trace_decode_new(struct format_trace_decoder *decoder,
                                                  const uint8_t **at, const uint8_t *end);

const char *format_trace_kind_name(enum format_trace_kind kind);

/* Most numbers take one or two bytes. */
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

/* Takes the times that follow a call's last item, and moves the clock to the call's end. */
FORMAT_TRACE_INLINE bool format_trace_times(const uint8_t **at, const uint8_t *end, uint64_t *clock,
                                            uint64_t *start) {
    uint64_t gap, length;
    if (!format_trace_number(at, end, &gap) || !format_trace_number(at, end, &length))
        return false;
    *start = *clock + gap;
    *clock = *start + length;
    return !((gap | length | *clock) >> (FORMAT_TRACE_TICKS_BITS - FORMAT_TRACE_SHIFT));
}

/* Decodes the item at *at, which is below `end`, and advances. False if there is none: *at is then
 * NULL for damage, or `end` if only a start was left. */
FORMAT_TRACE_INLINE bool format_trace_next(struct format_trace_decoder *decoder, const uint8_t **at,
                                           const uint8_t *end, struct format_trace_event *event) {
    struct format_trace_item *item;
    if (__builtin_expect(**at && decoder->started, 1)) {
        item = &decoder->slots[*(*at)++];
        item->tag += item->tag_step;
    } else {
        const uint8_t *rest = *at; /* a copy, so that the caller's can stay in a register */
        item = format_trace_decode_new(decoder, &rest, end);
        *at = rest;
        if (!item)
            return false;
    }
    event->item = item;
    event->kind = format_trace_kind_of(item);
    event->call = item->what >> FORMAT_TRACE_CALL_SHIFT & (FORMAT_TRACE_CALLS - 1);
    event->thread = decoder->thread;
    event->sequence = decoder->sequence;
    event->last = !(item->what & FORMAT_TRACE_MORE);
    event->request = event->kind >= FORMAT_TRACE_START_SEND ? decoder->next_request++
                                                            : decoder->next_request - item->extra;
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

/* What may be passed over without a look, and then what was. */
struct format_trace_skim {
    uint64_t ticks;                       /* calls that end by then; where the last one ended */
    uint64_t first_request, last_request; /* the requests that they may end */
    uint32_t calls;                       /* at most so many; how many there were */
    uint32_t key;                         /* of the last one, if there was one */
};

/* Passes over items that start below `safe`, were foreseen and, if they end a call, have a key.
 * Gives the first that is left. It is several times as fast as format_trace_next(). */
const uint8_t *format_trace_skim(struct format_trace_decoder *decoder, const uint8_t *at,
                                 const uint8_t *safe, const uint8_t *end,
                                 struct format_trace_skim *skim);

/* What could be read of a trace chunk. */
struct format_trace_part {
    const uint8_t *bytes;
    size_t size;
    uint64_t offset; /* of the bytes */
    uint32_t stream;
    bool whole;
};

/* Calls `take` for each event. Gives the number of good bytes. */
size_t format_trace_walk(const struct format_trace_part *part, void *context,
                         void (*take)(void *context, uint32_t stream,
                                      const struct format_trace_event *event));

/* A run of a communicator record's members. */
struct format_members_run {
    int64_t count, first, stride;
};

/* Takes the next run off a list. False at its end, and if the rest is damaged. */
bool format_members_next(const uint8_t **at, const uint8_t *end, struct format_members_run *run);

#endif
