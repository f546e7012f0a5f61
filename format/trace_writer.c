/* Implements the slow paths of trace.h. */
#include "format/trace_items.h"

#include <string.h>

/* How many neighbouring slots an item may choose from. */
enum { WAYS = 8 };

void format_trace_begin(struct format_trace_writer *writer, uint32_t stream, uint32_t thread,
                        struct format_chunk *(*refill)(struct format_trace_writer *)) {
    format_trace_flush(writer);
    if (!writer->next_request)
        writer->next_request = (uint64_t)stream << FORMAT_TRACE_STREAM_SHIFT;
    writer->refill = refill;
    writer->thread = thread;
    writer->wrote_start = false;
    writer->limit = 0;
}

static uintptr_t limit_of(const struct format_chunk *chunk) {
    return chunk ? (uintptr_t)chunk + chunk->size - FORMAT_TRACE_ROOM : 0;
}

static bool next_chunk(struct format_trace_writer *writer) {
    struct format_chunk *chunk = writer->stopped || !writer->refill ? NULL : writer->refill(writer);
    if (!chunk) {
        writer->stopped = true;
        return false;
    }
    writer->chunks++;
    writer->at = (uint8_t *)(chunk + 1);
    writer->wrote_start = false;
    memset(writer->slots, 0, sizeof writer->slots);
    writer->slots[0].what = UINT32_MAX;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    writer->chunk = chunk;
    return true;
}

static bool make_room(struct format_trace_writer *writer) {
    if ((uintptr_t)writer->at >= limit_of(writer->chunk) && !next_chunk(writer))
        return false;
    writer->limit = limit_of(writer->chunk);
    if (writer->wrote_start)
        return true;
    const uint64_t start[] = {
        0, 0, writer->chunks, writer->thread, writer->clock, writer->next_request};
    uint8_t *at = writer->at;
    for (size_t i = 0; i < sizeof start / sizeof *start; i++)
        at = format_varint_put(at, start[i]);
    format_trace_publish(writer, at);
    writer->wrote_start = true;
    return true;
}

/* Returns the slot that has the item's key, or else an empty one, or else an arbitrary one. */
static uint8_t choose_slot(const struct format_trace_writer *writer, uint32_t key) {
    unsigned home = key >> 24;
    for (unsigned way = 0; way < WAYS; way++) {
        const struct format_trace_item *slot = &writer->slots[home ^ way];
        if (home != way && (slot->key == key || !(slot->key | slot->what)))
            return (uint8_t)(home ^ way);
    }
    unsigned victim = home ^ (unsigned)(writer->clock % WAYS);
    return (uint8_t)(victim ? victim : 1);
}

static uint8_t *put_differences(uint8_t *at, const struct format_trace_item *slot,
                                const struct format_trace_item *item) {
    const int64_t differences[TRACE_FIELDS] = {
        [TRACE_FIELD_WHAT] = (int32_t)(item->what - slot->what),
        [TRACE_FIELD_STACK] = (int32_t)(item->stack - slot->stack),
        [TRACE_FIELD_COMM] = (int64_t)(item->comm - slot->comm),
        [TRACE_FIELD_PEER] = (int32_t)(item->peer - slot->peer),
        [TRACE_FIELD_TAG] = (int32_t)(item->tag - slot->tag - slot->tag_step),
        [TRACE_FIELD_BYTES] = (int64_t)(item->bytes - slot->bytes),
        [TRACE_FIELD_EXTRA] = (int64_t)(item->extra - slot->extra)};
    uint8_t *mask = at++, changed = 0;
    for (unsigned field = 0; field < TRACE_FIELDS; field++) {
        if (!differences[field])
            continue;
        changed |= (uint8_t)(1u << field);
        at = format_varint_put(at, trace_zigzag(differences[field]));
    }
    *mask = changed;
    return at;
}

uint8_t *format_trace_put_new(struct format_trace_writer *writer,
                              const struct format_trace_item *item) {
    format_trace_flush(writer);
    if (!make_room(writer))
        return NULL;
    uint8_t *at = writer->at, index = choose_slot(writer, item->key);
    struct format_trace_item *slot = &writer->slots[index];
    if (format_trace_is_predicted(slot, item)) {
        slot->tag = item->tag;
        *at++ = index;
        return at;
    }
    *at++ = 0;
    *at++ = index;
    at = put_differences(at, slot, item);
    trace_slot_replace(slot, item);
    return at;
}

void format_trace_put_times(struct format_trace_writer *writer, uint8_t *at, uint64_t start,
                            uint64_t end) {
    uint64_t clock = writer->clock;
    start = start > clock ? start : clock;
    writer->clock = end = end > start ? end : start;
    format_trace_publish(writer,
                         format_varint_put(format_varint_put(at, start - clock), end - start));
}

void format_trace_flush(struct format_trace_writer *writer) {
    uint64_t count = writer->polls.count, start = writer->polls.start, end = writer->polls.end;
    if (!count)
        return;
    uint64_t length = end > start ? end - start : 0, inside = writer->polls.inside;
    struct format_trace_call run = {
        .stack = writer->polls.stack,
        .call = writer->polls.call,
        .last = {.kind = FORMAT_TRACE_POLLS,
                 .bytes = count,
                 .received = length > inside ? (length - inside) >> FORMAT_TRACE_SHIFT : 0}};
    writer->polls.count = writer->polls.inside = 0;
    format_trace_end(writer, &run, start, end);
}

static uint8_t *put_run(uint8_t *out, int count, int first, int stride) {
    out = format_varint_put(out, (uint32_t)count);
    out = format_varint_put(out, (uint32_t)(first + 1));
    return format_varint_put(out, trace_zigzag(stride));
}

uint8_t *format_members_put(uint8_t *out, int size, int first, int stride, const int *list) {
    if (!list)
        return size > 0 ? put_run(out, size, first, stride) : out;
    for (int from = 0, to; from < size; from = to) {
        int step = from + 1 < size ? list[from + 1] - list[from] : 0;
        for (to = from + 1; to < size && list[to] - list[to - 1] == step;)
            to++;
        out = put_run(out, to - from, list[from], step);
    }
    return out;
}
