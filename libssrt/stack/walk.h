/* Walks the calling thread's stack, using the cached unwind rules. It is async-signal-safe and
 * never faults. */
#ifndef LIBSSRT_STACK_WALK_H
#define LIBSSRT_STACK_WALK_H

#include "format/tables.h"
#include "libssrt/sdk/arch/frames.h"
#include "libssrt/stack/fingerprint.h"
#include "libssrt/stack/image.h"

/* The part of a thread's own stack that its walks have found to be readable. It starts zeroed. */
struct stack_bounds {
    struct span readable; /* stays readable for as long as the thread lives */
    unsigned attempts;    /* tries to widen it since the last success */
};

struct walk {
    struct arch_registers registers;
    uintptr_t context; /* the ucontext_t that the registers come from, or 0 */
    uintptr_t first;   /* if not 0, frames are skipped until this return address */
    unsigned depth;    /* how many frames are wanted */
    struct stack_bounds *bounds;
    /* The result, innermost first. It has room for WALK_FRAMES_MAX frames, and then for as many
     * stack pointers. */
    uint64_t *frames;
    unsigned count;
    bool was_interrupted; /* a result: a signal has interrupted some frame, or the stack changed */
    /* If not NULL, receives the walk's fingerprint. Its count is FINGERPRINT_INVALID if it cannot
     * be relied on. */
    struct fingerprint *fingerprint;
};

enum { WALK_FRAMES_MAX = 4096 };

static inline uintptr_t walk_sp(const struct walk *walk, unsigned frame) {
    return walk->frames[WALK_FRAMES_MAX + frame];
}

/* As `first`, this stands for the innermost frame of the runtime. */
enum { WALK_FROM_RUNTIME = 1 };

/* Call this once, before any walk. */
void walk_start(void);

enum format_stack_end walk_stack(struct walk *walk);

#endif
