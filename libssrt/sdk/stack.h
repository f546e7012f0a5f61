/* Call stacks: walks them, and interns them in the recorder's prefix tree, whose nodes go to its
 * log as frame records. A stack is named by a frame id; 0 is the unknown stack. Everything but
 * ssrt_stacks_prepare() is async-signal-safe, keeps errno and never faults. */
#ifndef LIBSSRT_SDK_STACK_H
#define LIBSSRT_SDK_STACK_H

#include "libssrt/sdk/recorder.h"

struct ssrt_stack {
    uint32_t id;
    enum format_stack_end end;
};

/* Loads the unwinder; for the `start` of a module that wants more than one frame. If that fails it
 * warns, and walks then give one frame and FORMAT_STACK_BROKEN. */
SSRT_PRIVATE void ssrt_stacks_prepare(void);

/* The stack of the calling thread's interrupted context, for a module's `tick`. The runtime's own
 * frames between two of the program's are left out. */
SSRT_PRIVATE struct ssrt_stack ssrt_stack_of_context(struct ssrt_recorder *recorder,
                                                     const ucontext_t *context);

/* The calling thread's stack from the frame that `return_address` lies in, outwards, `depth` frames
 * at most. */
SSRT_PRIVATE struct ssrt_stack ssrt_stack_of_caller(struct ssrt_recorder *recorder,
                                                    uintptr_t return_address, unsigned depth);

/* The stack of the one frame at an interrupted address. It needs no unwinder. */
SSRT_PRIVATE uint32_t ssrt_stack_of_pc(struct ssrt_recorder *recorder, uintptr_t pc);

SSRT_PRIVATE void ssrt_site_fill(struct ssrt_recorder *recorder, struct ssrt_site *site,
                                 uintptr_t return_address);

/* Where the recorder would remember the site. */
SSRT_INLINE struct ssrt_site *ssrt_site_entry(struct ssrt_recorder *recorder,
                                              uintptr_t return_address) {
    return &recorder->sites[return_address * 0x9e3779b97f4a7c15u >> (64 - SSRT_SITE_BITS)];
}

/* A stack of the one frame that made a call. It needs no unwinder. */
SSRT_INLINE uint32_t ssrt_site(struct ssrt_recorder *recorder, uintptr_t return_address) {
    struct ssrt_site *site = ssrt_site_entry(recorder, return_address);
    if (!SSRT_LIKELY(site->return_address == return_address))
        ssrt_site_fill(recorder, site, return_address);
    return site->stack;
}

/* Whether code with that stack pointer may be running on top of the calling thread's `frame`: in a
 * function that it called, or in a signal handler. One system call. */
SSRT_PRIVATE bool ssrt_stack_is_deeper(uintptr_t sp, uintptr_t frame);

#endif
