/* What the hooks for libgomp's functions share. They pass their arguments on without knowing the
 * types, since those are all integers and pointers, and newer compilers add more. */
#ifndef LIBSSRT_CAPTURE_OMP_HOOKS_H
#define LIBSSRT_CAPTURE_OMP_HOOKS_H

#include "libssrt/capture/omp/runtimes.h"
#include "libssrt/capture/omp/thread.h"

/* GOMP_taskloop has 11. GOMP_doacross_wait has one for each loop of the nest. */
enum { OMP_ARGUMENTS = 12 };

struct omp_call {
    enum omp_function function;
    uintptr_t caller;
    long arguments[OMP_ARGUMENTS];
};

/* Defines a hook that returns `handler(&call, ...)`. */
#define OMP_HOOK(name, handler, ...)                                                               \
    HOOK long hook_##name(long, long, long, long, long, long, long, long, long, long, long,        \
                          long) __asm__(#name);                                                    \
    long hook_##name(long a, long b, long c, long d, long e, long f, long g, long h, long i,       \
                     long j, long k, long l) {                                                     \
        struct omp_call call = {                                                                   \
            NEXT_##name, PRELOADED_CALLER, {a, b, c, d, e, f, g, h, i, j, k, l}};                  \
        return handler(&call, ##__VA_ARGS__);                                                      \
    }

/* A program without OpenMP may find a hook through a weak symbol. The call then does nothing. */
SSRT_INLINE long omp_pass_on(const struct omp_runtime *runtime, const struct omp_call *call) {
    long (*real)(long, ...) = (long (*)(long, ...))runtime->functions[call->function];
    const long *a = call->arguments;
    return SSRT_LIKELY(real)
               ? real(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11])
               : 0;
}

/* The last call of a region or a task may be a jump, and then seems to come from this module. */
SSRT_INLINE uintptr_t omp_site_of(const struct omp_call *call) {
    return omp_is_own_code(call->caller) ? omp_running : call->caller;
}

/* Returns a stub that runs the function as a task, or the function itself if no stub is left. */
uintptr_t omp_stub_of(uintptr_t function);

/* Makes a call in which the thread waits. */
long omp_wait_in(const struct omp_runtime *runtime, const struct omp_call *call,
                 enum format_omp_kind kind, uintptr_t lock);

/* Call this before a region starts in a runtime that has OMPT. It warns if that runtime is not
 * going to report anything. */
void ompt_check(const struct omp_runtime *runtime);

#endif
