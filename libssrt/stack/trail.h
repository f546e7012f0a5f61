/* The words of the stack that decided a walk's course. While they are unchanged, a walk from the
 * same place finds the same frames, and checking them is many times faster than walking: no load
 * waits for the one before it. Async-signal-safe. */
#ifndef LIBSSRT_STACK_TRAIL_H
#define LIBSSRT_STACK_TRAIL_H

#include "libssrt/sdk/recorder.h"
#include "libssrt/stack/rule.h"

enum { TRAIL_WORDS_MAX = 120, TRAIL_VALUE_BITS = 48, TRAIL_SPOILT = TRAIL_WORDS_MAX + 1 };

struct trail {
    uintptr_t sp;
    uintptr_t fp;        /* the first frame pointer, if a frame was found through it; or else 0 */
    uintptr_t fp_source; /* during the walk: where the current one was read, or 0 */
    unsigned count;
    uint64_t words[TRAIL_WORDS_MAX]; /* each a distance from `sp` in words, above the value there */
};

SSRT_INLINE void trail_begin(struct trail *trail, uintptr_t sp) {
    trail->sp = sp;
    trail->fp = trail->fp_source = 0;
    trail->count = 0;
}

SSRT_INLINE void trail_note(struct trail *trail, uintptr_t address, uintptr_t value) {
    uint64_t distance = (address - trail->sp) / sizeof value;
    if (trail->count >= TRAIL_WORDS_MAX || distance >> (64 - TRAIL_VALUE_BITS) ||
        address % sizeof value || value >> TRAIL_VALUE_BITS)
        trail->count = TRAIL_SPOILT;
    else
        trail->words[trail->count++] = distance << TRAIL_VALUE_BITS | value;
}

/* A step by a plain rule, from a frame with `fp` to the caller's `sp` and `pc`. */
SSRT_INLINE void trail_step(struct trail *trail, bool through_fp, int32_t fp_offset, uintptr_t fp,
                            uintptr_t sp, uintptr_t pc) {
    if (through_fp && trail->fp_source)
        trail_note(trail, trail->fp_source, fp);
    else if (through_fp)
        trail->fp = fp;
    trail_note(trail, sp + (uintptr_t)ARCH_RETURN_OFFSET, pc);
    if (fp_offset)
        trail->fp_source = sp + (uintptr_t)fp_offset;
}

/* The trail must lie on the calling thread's own stack, and not be spoilt. */
SSRT_INLINE bool trail_holds(const struct trail *trail, struct arch_registers from) {
    if (trail->sp != from.sp || (trail->fp && trail->fp != from.fp))
        return false;
    const uintptr_t *stack = (const uintptr_t *)from.sp;
    const uint64_t value_mask = (UINT64_C(1) << TRAIL_VALUE_BITS) - 1;
    for (const uint64_t *word = trail->words; word < trail->words + trail->count; word++)
        if (stack[*word >> TRAIL_VALUE_BITS] != (*word & value_mask))
            return false;
    return true;
}

#endif
