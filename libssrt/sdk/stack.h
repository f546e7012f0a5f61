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

/* Returns the id of the object that has code at `*address`, and changes the address to that in the
 * object's file. Returns 0 if there is no such object. */
SSRT_PRIVATE uint32_t ssrt_stack_object_at(uint64_t *address);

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

/* The same for a site that is never a Python line. A module uses only one of the two. */
SSRT_PRIVATE void ssrt_site_fill_native(struct ssrt_recorder *recorder, struct ssrt_site *site,
                                        uintptr_t return_address);

SSRT_INLINE uint32_t ssrt_native_site(struct ssrt_recorder *recorder, uintptr_t return_address) {
    struct ssrt_site *site = ssrt_site_entry(recorder, return_address);
    if (!SSRT_LIKELY(site->return_address == return_address))
        ssrt_site_fill_native(recorder, site, return_address);
    return site->stack;
}

/* While a thread has a root, its samples and whole stacks begin with a stack_root record. That is
 * how a worker's stacks continue into the one that opened its region. */
enum { SSRT_ROOT_STREAM_SHIFT = 32, SSRT_ROOT_ACTIVITY_SHIFT = 62 };
#define SSRT_ROOT_STACK_MASK ((UINT64_C(1) << SSRT_ROOT_ACTIVITY_SHIFT) - 1)

/* Returns a root that leads to one of the recorder's stacks. The caller stores its word in `*open`
 * for as long as the region is open. After that, a thread that waits counts as idle. */
SSRT_INLINE struct ssrt_stack_root ssrt_stack_root_at(const struct ssrt_recorder *recorder,
                                                      uint32_t stack, const uint64_t *open) {
    return (struct ssrt_stack_root){
        (uint64_t)recorder->log.stream << SSRT_ROOT_STREAM_SHIFT | stack, open};
}

SSRT_INLINE struct ssrt_stack_root ssrt_stack_root_with(struct ssrt_stack_root root,
                                                        enum format_activity activity) {
    root.word = (root.word & SSRT_ROOT_STACK_MASK) | (uint64_t)activity << SSRT_ROOT_ACTIVITY_SHIFT;
    return root;
}

/* The calling thread must have a recorder. */
SSRT_INLINE void ssrt_stack_set_root(struct ssrt_stack_root root) {
    __atomic_store_n(&ssrt_self->stack_root.open, root.open, __ATOMIC_RELAXED);
    __atomic_store_n(&ssrt_self->stack_root.word, root.word, __ATOMIC_RELAXED);
}

/* Whether code with the stack pointer `sp` may be running on top of the calling thread's `frame`,
 * either in a function that the frame called or in a signal handler. Costs one system call. */
SSRT_PRIVATE bool ssrt_stack_is_deeper(uintptr_t sp, uintptr_t frame);

#endif
