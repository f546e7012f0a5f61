/* Walks the calling thread's stack by the cached rules. Async-signal-safe, and never faults. */
#ifndef LIBSSRT_STACK_WALK_H
#define LIBSSRT_STACK_WALK_H

#include "format/tables.h"
#include "libssrt/sdk/arch/frames.h"
#include "libssrt/stack/fingerprint.h"
#include "libssrt/stack/image.h"

/* What a thread's walks have learnt about its own stack; zero at first. */
struct stack_bounds {
    struct span readable; /* for as long as the thread lives */
    unsigned attempts;    /* to widen that, since the last one that did */
};

struct walk {
    struct arch_registers registers;
    uintptr_t context; /* the ucontext_t that they come from, or 0 */
    uintptr_t first;   /* if not 0, the frames inside this return address are left out */
    unsigned depth;    /* how many frames are wanted */
    struct stack_bounds *bounds;
    uint64_t *frames; /* the result, innermost first; room for WALK_FRAMES_MAX */
    unsigned count;
    struct fingerprint
        *fingerprint; /* gets the walk's, which is spoilt if it cannot be relied on; or NULL */
};

enum { WALK_FRAMES_MAX = 4096 };

/* Once, before any walk. */
void walk_start(void);

enum format_stack_end walk_stack(struct walk *walk);

#endif
