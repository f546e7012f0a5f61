/* Turns call stacks and call sites into ids. Each recorder keeps its stacks in a prefix tree, and
 * logs each new node as a frame record. A stack's id is that of its innermost frame, and 0 means
 * unknown. Everything but ssrt_stacks_prepare() is async-signal-safe, preserves errno and never
 * faults.
 *
 * In a Python program, each stack has the Python frames too. The site of a call that mpi4py or
 * ctypes makes is the user's Python line. */
#ifndef LIBSSRT_SDK_STACK_H
#define LIBSSRT_SDK_STACK_H

#include "libssrt/sdk/recorder.h"

struct ssrt_stack {
    uint32_t id;
    enum format_stack_end end;
};

/* Loads the unwinder. A module that wants more than one frame calls this from its `start`. If
 * loading fails it warns, and each later walk returns one frame and FORMAT_STACK_BROKEN. */
SSRT_PRIVATE void ssrt_stacks_prepare(void);

/* Returns the stack of a context that a signal interrupted on the calling thread, as a module's
 * `tick` receives it. Frames of the runtime that lie between two of the program's are left out. */
SSRT_PRIVATE struct ssrt_stack ssrt_stack_of_context(struct ssrt_recorder *recorder,
                                                     const ucontext_t *context);

/* Returns the calling thread's stack, from the frame that `return_address` lies in outwards, with
 * at most `depth` frames. */
SSRT_PRIVATE struct ssrt_stack ssrt_stack_of_caller(struct ssrt_recorder *recorder,
                                                    uintptr_t return_address, unsigned depth);

/* Call this on the recorder's thread before another thread may pass it one of its contexts. */
SSRT_PRIVATE void ssrt_stack_note_thread(struct ssrt_recorder *recorder);

/* Returns a stack with one native frame, for the address of an interrupted instruction. It needs no
 * unwinder. */
SSRT_PRIVATE uint32_t ssrt_stack_of_pc(struct ssrt_recorder *recorder, uintptr_t pc);

SSRT_PRIVATE void ssrt_site_fill(struct ssrt_recorder *recorder, struct ssrt_site *site,
                                 uintptr_t return_address);

/* Whether ssrt_site_fill() has found a Python line. That differs from call to call, so the slot's
 * key is inverted and never matches. */
SSRT_INLINE bool ssrt_site_is_python(const struct ssrt_site *site, uintptr_t return_address) {
    return site->return_address == ~return_address;
}

/* Returns the slot of the recorder's site cache that this return address maps to. */
SSRT_INLINE struct ssrt_site *ssrt_site_entry(struct ssrt_recorder *recorder,
                                              uintptr_t return_address) {
    return &recorder->sites[return_address * 0x9e3779b97f4a7c15u >> (64 - SSRT_SITE_BITS)];
}

/* Returns a one-frame stack for a call site. It needs no unwinder. */
SSRT_INLINE uint32_t ssrt_site(struct ssrt_recorder *recorder, uintptr_t return_address) {
    struct ssrt_site *site = ssrt_site_entry(recorder, return_address);
    if (!SSRT_LIKELY(site->return_address == return_address))
        ssrt_site_fill(recorder, site, return_address);
    return site->stack;
}

/* Whether code with the stack pointer `sp` may be running on top of the calling thread's `frame`,
 * either in a function that the frame called or in a signal handler. Costs one system call. */
SSRT_PRIVATE bool ssrt_stack_is_deeper(uintptr_t sp, uintptr_t frame);

#endif
