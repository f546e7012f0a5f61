/* Replaces libgomp's functions in which a thread waits, and the lock functions of every runtime. */
#include "libssrt/capture/omp/hooks.h"
#include "libssrt/capture/omp/locks.h"

/* OMPT does not tell a failed test of a lock from a wait, so locks are always timed here. */
long omp_wait_in(const struct omp_runtime *runtime, const struct omp_call *call,
                 enum format_omp_kind kind, uintptr_t lock) {
    uintptr_t site = omp_site_of(call);
    struct omp_thread *own = omp_thread(site);
    bool is_reported = runtime->has_ompt && kind != FORMAT_OMP_LOCK;
    bool is_lock = kind >= FORMAT_OMP_CRITICAL;
    if (!own)
        return omp_pass_on(runtime, call);
    if (is_reported)
        own->next_address = site;
    else if (is_lock)
        omp_lock_wanted(own, kind, lock, site);
    else
        omp_begin_wait(own, kind, site, 0);
    long result = omp_pass_on(runtime, call);
    if (!(own = omp_thread(site)))
        return result;
    if (is_reported)
        own->next_address = 0;
    else if (is_lock)
        omp_lock_taken(own, kind, lock, site);
    else
        omp_end_wait(own, ssrt_ticks(), 0);
    return result;
}

SSRT_INLINE long wait_in(const struct omp_call *call, enum format_omp_kind kind, long lock) {
    return omp_wait_in(omp_runtime_of(call->function, omp_site_of(call)), call, kind,
                       (uintptr_t)lock);
}

static long test_lock(const struct omp_call *call) {
    uintptr_t site = omp_site_of(call);
    long result = omp_pass_on(omp_runtime_of(call->function, site), call);
    struct omp_thread *own = (int)result ? omp_thread(site) : NULL;
    if (own)
        omp_lock_taken(own, FORMAT_OMP_LOCK, (uintptr_t)call->arguments[0], site);
    return result;
}

/* The runtime has one lock for all unnamed critical sections, and one for atomic updates. */
enum { UNNAMED_LOCK = 1, ATOMIC_LOCK };

/* `a` is a hook's first argument. */
#define BARRIER(name) OMP_HOOK(name, wait_in, FORMAT_OMP_BARRIER, 0)
#define TASKWAIT(name) OMP_HOOK(name, wait_in, FORMAT_OMP_TASKWAIT, 0)
#define ORDERED(name) OMP_HOOK(name, wait_in, FORMAT_OMP_ORDERED, (long)omp_running)
#define LOCK(name) OMP_HOOK(name, wait_in, FORMAT_OMP_LOCK, a)
#define LOCK_TEST(name) OMP_HOOK(name, test_lock)
OMP_BARRIERS(BARRIER)
OMP_TASKWAITS(TASKWAIT)
OMP_ORDERED(ORDERED)
OMP_LOCKS(LOCK)
OMP_LOCK_TESTS(LOCK_TEST)
OMP_HOOK(GOMP_critical_start, wait_in, FORMAT_OMP_CRITICAL, UNNAMED_LOCK)
OMP_HOOK(GOMP_atomic_start, wait_in, FORMAT_OMP_CRITICAL, ATOMIC_LOCK)
OMP_HOOK(GOMP_critical_name_start, wait_in, FORMAT_OMP_CRITICAL, a)
