/* Defines the parts of a trace's encoding that the writer and the decoder share. */
#ifndef FORMAT_TRACE_ITEMS_H
#define FORMAT_TRACE_ITEMS_H

#include "format/trace.h"

/* The bits of an item's mask, which says which fields differ from the slot. */
enum {
    TRACE_FIELD_WHAT,
    TRACE_FIELD_STACK,
    TRACE_FIELD_COMM,
    TRACE_FIELD_PEER,
    TRACE_FIELD_TAG,
    TRACE_FIELD_BYTES,
    TRACE_FIELD_EXTRA,
    TRACE_FIELDS
};

static inline uint64_t trace_zigzag(int64_t value) {
    return (uint64_t)value << 1 ^ (uint64_t)(value >> 63);
}

static inline uint64_t trace_unzigzag(uint64_t code) {
    return code >> 1 ^ -(code & 1);
}

/* Stores an item in its slot, along with the step of its tag. Tags that count time steps, and the
 * ordinals of collectives, rise evenly at a site, so the step predicts the next one. The fields are
 * copied one by one, because a wider load of what was just stored would stall the processor. */
FORMAT_TRACE_INLINE void trace_slot_replace(struct format_trace_item *slot,
                                            const struct format_trace_item *item) {
    bool same = !((slot->what ^ item->what) | (slot->stack ^ item->stack) |
                  (slot->comm ^ item->comm) | (slot->peer ^ item->peer));
    *slot = (struct format_trace_item){
        item->what, item->stack, item->comm,  item->peer,
        item->tag,  item->bytes, item->extra, same ? item->tag - slot->tag : 0,
        item->key};
}

#endif
