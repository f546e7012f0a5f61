#include "format/trace_decoder.h"

#include <string.h>

enum { WHAT_BITS = FORMAT_TRACE_MADE_BY_SHIFT + 12 };

void format_trace_decoder_reset(struct format_trace_decoder *decoder) {
    memset(decoder, 0, sizeof *decoder);
}

static bool decode_start(struct format_trace_decoder *decoder, const uint8_t **at,
                         const uint8_t *end) {
    uint64_t thread;
    if (!format_varint_get(at, end, &decoder->sequence) || !format_varint_get(at, end, &thread) ||
        !format_varint_get(at, end, &decoder->clock) ||
        !format_varint_get(at, end, &decoder->next_request) || thread > UINT32_MAX ||
        decoder->clock > FORMAT_TRACE_CLOCK_MAX)
        return false;
    if (decoder->started) {
        for (size_t i = 0; i < FORMAT_TRACE_SLOTS; i++)
            decoder->slots[i].key = 0;
        memset(decoder->spares, 0, sizeof decoder->spares);
    }
    decoder->thread = (uint32_t)thread;
    return decoder->started = true;
}

static struct format_trace_spare *spare_for(struct format_trace_decoder *decoder, uint32_t what,
                                            uint32_t stack) {
    uint32_t hash = (stack * 0x9e3779b1u + what) * 0xc2b2ae35u;
    return &decoder->spares[hash >> (32 - FORMAT_TRACE_SPARE_BITS)];
}

/* Saves the key of the item that leaves a slot, and returns the saved key of the item that replaces
 * it, or 0. */
static uint32_t swap_key(struct format_trace_decoder *decoder, const struct format_trace_item *slot,
                         uint32_t what, uint32_t stack) {
    if (slot->key)
        *spare_for(decoder, slot->what, slot->stack) =
            (struct format_trace_spare){slot->what, slot->stack, slot->key};
    const struct format_trace_spare *spare = spare_for(decoder, what, stack);
    return spare->what == what && spare->stack == stack ? spare->key : 0;
}

/* Decodes one field's difference, which is 0 if the mask lacks the field. Clears `ok` if the bytes
 * are damaged. */
FORMAT_TRACE_INLINE uint64_t difference(unsigned mask, int field, const uint8_t **at,
                                        const uint8_t *end, bool *ok) {
    uint64_t code = 0;
    if (mask >> field & 1 && !format_trace_number(at, end, &code))
        *ok = false;
    return trace_unzigzag(code);
}

/* Applies an item's differences to its slot. Returns their end, or NULL if they are damaged. */
static const uint8_t *decode_differences(struct format_trace_decoder *decoder,
                                         struct format_trace_item *slot, const uint8_t *at,
                                         const uint8_t *end) {
    if (at == end || *at >> TRACE_FIELDS)
        return NULL;
    unsigned mask = *at++;
    bool ok = true;
    struct format_trace_item item = {.key = slot->key};
    item.what = slot->what + (uint32_t)difference(mask, TRACE_FIELD_WHAT, &at, end, &ok);
    item.stack = slot->stack + (uint32_t)difference(mask, TRACE_FIELD_STACK, &at, end, &ok);
    item.comm = slot->comm + difference(mask, TRACE_FIELD_COMM, &at, end, &ok);
    item.peer = slot->peer + (uint32_t)difference(mask, TRACE_FIELD_PEER, &at, end, &ok);
    item.tag =
        slot->tag + slot->tag_step + (uint32_t)difference(mask, TRACE_FIELD_TAG, &at, end, &ok);
    item.bytes = slot->bytes + difference(mask, TRACE_FIELD_BYTES, &at, end, &ok);
    item.extra = slot->extra + difference(mask, TRACE_FIELD_EXTRA, &at, end, &ok);
    if (!ok || item.what >> WHAT_BITS || format_trace_kind_of(&item) >= FORMAT_TRACE_KINDS)
        return NULL;
    if ((item.what ^ slot->what) | (item.stack ^ slot->stack))
        item.key = swap_key(decoder, slot, item.what, item.stack);
    trace_slot_replace(slot, &item);
    return at;
}

struct format_trace_item *format_trace_decode_new(struct format_trace_decoder *decoder,
                                                  const uint8_t **at, const uint8_t *end) {
    while (end - *at >= 2 && !(*at)[0] && !(*at)[1]) {
        *at += 2;
        if (!decode_start(decoder, at, end)) {
            *at = NULL;
            return NULL;
        }
    }
    if (*at == end)
        return NULL;
    if (decoder->started && **at) {
        struct format_trace_item *slot = &decoder->slots[*(*at)++];
        slot->tag += slot->tag_step;
        return slot;
    }
    if (decoder->started && end - *at >= 2) {
        struct format_trace_item *slot = &decoder->slots[(*at)[1]];
        *at = decode_differences(decoder, slot, *at + 2, end);
        return *at ? slot : NULL;
    }
    *at = NULL;
    return NULL;
}

FORMAT_TRACE_INLINE const uint8_t *skim_items(struct format_trace_decoder *decoder,
                                              const uint8_t *at, const uint8_t *safe,
                                              struct format_trace_skim *skim, bool times_only) {
    uint64_t clock = decoder->clock, latest = skim->ticks >> FORMAT_TRACE_SHIFT;
    latest = latest < FORMAT_TRACE_CLOCK_MAX ? latest : FORMAT_TRACE_CLOCK_MAX;
    /* Count requests from `first_request`, so that a range check takes one comparison. */
    uint64_t request = decoder->next_request - skim->first_request;
    uint64_t requests = skim->last_request - skim->first_request;
    uint32_t left = skim->calls, key = skim->key;
    while ((times_only || left) && at < safe && *at) {
        struct format_trace_item *item = &decoder->slots[*at];
        enum format_trace_kind kind = format_trace_kind_of(item);
        const uint8_t *next = at + 1;
        bool begins = kind >= FORMAT_TRACE_START_SEND;
        if (!times_only && !begins && kind >= FORMAT_TRACE_COMPLETE &&
            request - item->extra > requests)
            break;
        if (!(item->what & FORMAT_TRACE_MORE)) {
            uint64_t start, ended = clock;
            if (!item->key || !(next = format_trace_short_times(next, &ended, &start)) ||
                ended > latest)
                break;
            clock = ended;
            key = item->key;
            left -= !times_only;
        }
        if (!times_only) {
            item->tag += item->tag_step;
            request += begins;
        }
        at = next;
    }
    decoder->clock = clock;
    decoder->next_request = request + skim->first_request;
    skim->ticks = clock << FORMAT_TRACE_SHIFT;
    skim->calls -= times_only ? 0 : left;
    skim->key = key;
    return at;
}

const uint8_t *format_trace_skim(struct format_trace_decoder *decoder, const uint8_t *at,
                                 const uint8_t *safe, struct format_trace_skim *skim) {
    return skim_items(decoder, at, safe, skim, false);
}

const uint8_t *format_trace_skim_times(struct format_trace_decoder *decoder, const uint8_t *at,
                                       const uint8_t *safe, struct format_trace_skim *skim) {
    return skim_items(decoder, at, safe, skim, true);
}

size_t format_trace_walk(const struct format_trace_part *part, void *context,
                         void (*take)(void *, uint32_t, const struct format_trace_event *)) {
    struct format_trace_decoder decoder;
    struct format_trace_event event;
    format_trace_decoder_reset(&decoder);
    const uint8_t *at = part->bytes, *good = at, *end = at + part->size;
    for (; at < end && format_trace_next(&decoder, &at, end, &event); good = at)
        take(context, part->stream, &event);
    return at ? part->size : (size_t)(good - part->bytes);
}

const char *format_trace_kind_name(enum format_trace_kind kind) {
    static const char *const names[FORMAT_TRACE_KINDS] = {
        "none",     "polls",     "send",      "receive",    "collective",    "probe",
        "complete", "cancelled", "abandoned", "start_send", "start_receive", "start_collective",
        "matched"};
    return names[kind];
}

bool format_members_next(const uint8_t **at, const uint8_t *end, struct format_members_run *run) {
    uint64_t count, first, stride;
    if (!format_varint_get(at, end, &count) || !format_varint_get(at, end, &first) ||
        !format_varint_get(at, end, &stride) || count > INT32_MAX || first > INT32_MAX ||
        stride > UINT32_MAX)
        return false;
    *run = (struct format_members_run){(int64_t)count, (int64_t)first - 1,
                                       (int64_t)trace_unzigzag(stride)};
    return true;
}
