/* Recognises a stack that was walked before. Its fingerprint is the list of stack words that
 * decided the walk: the return addresses and some frame pointers. While those words are unchanged,
 * a walk from the same place would find the same frames. Comparing them is many times faster than
 * walking, because no load depends on the one before it. Async-signal-safe. */
#ifndef LIBSSRT_STACK_FINGERPRINT_H
#define LIBSSRT_STACK_FINGERPRINT_H

#include "libssrt/sdk/recorder.h"
#include "libssrt/stack/rule.h"

enum {
    FINGERPRINT_WORDS_MAX = 120,
    FINGERPRINT_VALUE_BITS = 48,
    FINGERPRINT_INVALID = FINGERPRINT_WORDS_MAX + 1
};

struct fingerprint {
    uintptr_t sp;
    uintptr_t fp; /* the frame pointer at the start of the walk if the walk used it, or else 0 */
    /* During the walk, the address that the current frame pointer was read from, or 0. */
    uintptr_t fp_source;
    unsigned count;
    /* Each entry holds a distance from `sp`, in words, in its high bits, and the value found there
     * in its low bits. */
    uint64_t words[FINGERPRINT_WORDS_MAX];
};

SSRT_INLINE void fingerprint_begin(struct fingerprint *fingerprint, uintptr_t sp) {
    fingerprint->sp = sp;
    fingerprint->fp = fingerprint->fp_source = 0;
    fingerprint->count = 0;
}

SSRT_INLINE void fingerprint_add(struct fingerprint *fingerprint, uintptr_t address,
                                 uintptr_t value) {
    uint64_t distance = (address - fingerprint->sp) / sizeof value;
    if (fingerprint->count >= FINGERPRINT_WORDS_MAX || distance >> (64 - FINGERPRINT_VALUE_BITS) ||
        address % sizeof value || value >> FINGERPRINT_VALUE_BITS)
        fingerprint->count = FINGERPRINT_INVALID;
    else
        fingerprint->words[fingerprint->count++] = distance << FINGERPRINT_VALUE_BITS | value;
}

/* Adds the words used by one step with a plain rule, from a frame whose frame pointer is `fp` to
 * the caller's `sp` and `pc`. */
SSRT_INLINE void fingerprint_add_step(struct fingerprint *fingerprint, bool through_fp,
                                      int32_t fp_offset, int32_t pc_offset, uintptr_t fp,
                                      uintptr_t sp, uintptr_t pc) {
    if (through_fp && fingerprint->fp_source)
        fingerprint_add(fingerprint, fingerprint->fp_source, fp);
    else if (through_fp)
        fingerprint->fp = fp;
    fingerprint_add(fingerprint, sp + (uintptr_t)pc_offset, pc);
    if (fp_offset)
        fingerprint->fp_source = sp + (uintptr_t)fp_offset;
}

/* Whether the stack still holds the fingerprint's words. The fingerprint must be valid, and come
 * from the calling thread's own stack. */
SSRT_INLINE bool fingerprint_matches(const struct fingerprint *fingerprint,
                                     struct arch_registers from) {
    if (fingerprint->sp != from.sp || (fingerprint->fp && fingerprint->fp != from.fp))
        return false;
    const uintptr_t *stack = (const uintptr_t *)from.sp;
    const uint64_t value_mask = (UINT64_C(1) << FINGERPRINT_VALUE_BITS) - 1;
    for (const uint64_t *word = fingerprint->words; word < fingerprint->words + fingerprint->count;
         word++)
        if (arch_without_signature(stack[*word >> FINGERPRINT_VALUE_BITS]) != (*word & value_mask))
            return false;
    return true;
}

#endif
