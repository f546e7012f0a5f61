#include "libssrt/base/overhead.h"

#include "libssrt/base/clock.h"

#include <time.h>

enum { OBJECTS_MAX = 32 };

/* A thread's first handlers meet new code, and so differ the most. Each of those is timed, and
 * after them one in a prime number, so that timers which take turns are all seen. */
enum { FIRST_HANDLERS = 64, ONE_HANDLER_IN = 7 };

uint64_t overhead_signal_ns;

static struct { uintptr_t start, size; } code[OBJECTS_MAX];
static unsigned objects;

/* It has a cache line to itself. A forked child keeps the parent's total, which is harmless, since
 * a reader counts from point 0. */
static struct { _Alignas(64) uint64_t ns; } total;

/* Only constructors call this, and the loader runs them one at a time. */
void ssrt_overhead_add_code(uintptr_t start, uintptr_t end) {
    if (objects == OBJECTS_MAX)
        return;
    code[objects].start = start;
    code[objects].size = end - start;
    __atomic_store_n(&objects, objects + 1, __ATOMIC_RELEASE);
}

bool overhead_is_own_code(uintptr_t pc) {
    for (unsigned i = __atomic_load_n(&objects, __ATOMIC_ACQUIRE); i--;)
        if (pc - code[i].start < code[i].size)
            return true;
    return false;
}

void overhead_add(uint64_t ns) {
    __atomic_fetch_add(&total.ns, ns, __ATOMIC_RELAXED);
}

uint64_t overhead_total_ns(void) {
    return __atomic_load_n(&total.ns, __ATOMIC_RELAXED);
}

/* A wall clock would be cheaper, but would count the time for which the thread is preempted. */
static uint64_t cpu_ns(void) {
    struct timespec time = {0};
    sys(clock_gettime, CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

struct ssrt_timing overhead_begin(void) {
    return (struct ssrt_timing){cpu_ns(), 1};
}

void overhead_end(struct ssrt_timing timing) {
    uint64_t now = timing.weight ? cpu_ns() : 0;
    if (now > timing.start_ns)
        overhead_add((now - timing.start_ns) * timing.weight);
}

struct ssrt_timing ssrt_overhead_begin_handler(void) {
    static SSRT_THREAD_LOCAL uint64_t handlers;
    unsigned weight = ++handlers <= FIRST_HANDLERS ? 1 : ONE_HANDLER_IN;
    if (handlers % weight)
        return (struct ssrt_timing){0};
    return (struct ssrt_timing){overhead_begin().start_ns, weight};
}

void ssrt_overhead_end_handler(struct ssrt_timing timing) {
    overhead_end(timing);
    overhead_add(overhead_signal_ns);
}
