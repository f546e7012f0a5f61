/* A fast path through the wrappers of the most frequent calls. It serves the usual case: the call
 * site is known, the call is not nested in another, and no caliper point intervenes. It repeats the
 * wrapper's steps in a place where the compiler knows all that, and so can drop their tests. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_FAST_PATH_H
#define LIBSSRT_CAPTURE_MPI_PART_FAST_PATH_H

#include "libssrt/capture/mpi/part/call.h"

/* The calls that have a fast path. Each costs three more copies of its wrapper's code. Polls have
 * one of their own, in polls.h. */
#define HAS_FAST_PATH(id)                                                                          \
    ((id) == CALL_Send || (id) == CALL_Isend || (id) == CALL_Recv || (id) == CALL_Irecv ||         \
     (id) == CALL_Wait || (id) == CALL_Waitall)

SSRT_INLINE struct fast_site *fast_site_of(struct mpi_thread *thread, uintptr_t caller) {
    return &thread->fast_sites[(uint32_t)caller * 0x9e3779b1u >> (32 - FAST_SITE_BITS)];
}

/* Lets later calls from this site use the fast path, if they can. Call it during a call from there
 * that is not nested. */
void fast_path_enable(struct ssrt_recorder *recorder, enum call_id id, uintptr_t caller);

/* Fills `call` and returns true in the usual case. The caller must then set `inside`. */
SSRT_INLINE bool fast_path_find(struct call *call, enum call_id id, uintptr_t caller) {
    const struct ssrt_recorders *self = ssrt_self;
    struct ssrt_recorder *recorder = SSRT_LIKELY(self) ? self->of[MODULE_MPI] : NULL;
    if (!SSRT_LIKELY(recorder))
        return false;
    struct mpi_thread *thread = thread_of(recorder);
    struct fast_site *site = fast_site_of(thread, caller);
    __asm__("" : "+r"(site)); /* or the compiler computes the address again for each use */
    if (!SSRT_LIKELY(site->caller == caller && site->call == id &&
                     site->epoch == __atomic_load_n(&recorder->live->epoch, __ATOMIC_RELAXED) &&
                     !(thread->inside | thread->via_tool.caller)))
        return false;
    *call = (struct call){.id = id,
                          .caller = caller,
                          .recorder = recorder,
                          .spent_before = thread->spent,
                          .is_fast = true,
                          .site = site,
                          .stack = site->stack};
    if (!call->stack || !site)
        __builtin_unreachable();
    return true;
}

/* Replaces call_begin() in the usual case. Returns false, having changed nothing, in any other. */
SSRT_INLINE bool fast_path_begin(struct call *call, enum call_id id, uintptr_t caller) {
    if (!SSRT_LIKELY(library.ticks_are_cycles))
        return false;
    /* Reading the clock waits for all earlier instructions. So the look-ups come after it, where
     * they overlap with the call. */
    uint64_t start = arch_cycles();
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (!fast_path_find(call, id, caller))
        return false;
    call->start = start;
    thread_of(call->recorder)->inside = (uintptr_t)__builtin_dwarf_cfa();
    return true;
}

/* Replaces call_returned() if the case is still the usual one, and `tracing` matches the run.
 * Otherwise it returns false. */
SSRT_INLINE bool fast_path_returned(struct call *call, int result, bool tracing) {
    const struct ssrt_recorder *recorder = call->recorder;
    if (library.host.traces != tracing)
        return false;
    uint64_t now = arch_cycles();
    if (!SSRT_LIKELY(call_succeeded(call, result) && ssrt_is_up_to_date(recorder, now)))
        return false;
    call_measure(call, now);
    call->recording = true;
    call->spans = false;
    call->has_one_operation = call->id != CALL_Waitall;
    call->tracing = tracing;
    call->traced.stack = call->stack;
    call->traced.call = call->id;
    return true;
}

#endif
