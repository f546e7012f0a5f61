#include "libssrt/control/periodic.h"

#include "libssrt/base/clock.h"
#include "libssrt/base/process.h"
#include "libssrt/base/settings.h"
#include "libssrt/control/caliper.h"
#include "libssrt/control/state.h"
#include "libssrt/control/usage.h"
#include "libssrt/store/file.h"

#include <sys/resource.h>
#include <time.h>

enum { SHORTEST_NS = 100 * NS_PER_US, HEARTBEAT_NS = 10 * NS_PER_MS, USAGE_NS = 3 * NS_PER_MS };

/* The overhead is estimated from the ticks that land in the runtime. A short run needs frequent
 * ticks for that, so a thread's ticks come sooner in its first second than later. */
enum { TICK_NS = 4 * NS_PER_MS, SLOW_TICK_NS = 20 * NS_PER_MS };

/* A process that mostly waits has few ticks, so its events update the usage after this time. */
enum { IDLE_USAGE_NS = 25 * NS_PER_MS };

static uint64_t next_point_ns; /* on the clock that the user chose for periodic points */
static uint64_t next_sync_ns, last_usage_ns;

static uint64_t polled_ns(const struct format_anchor *now) {
    if (experiment_settings.poll_clock == POLL_WALL)
        return now->monotonic_ns;
    if (experiment_settings.poll_clock == POLL_USER_AND_SYSTEM)
        return clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    struct rusage usage = {0};
    sys(getrusage, RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_utime.tv_sec * NS_PER_SECOND +
           (uint64_t)usage.ru_utime.tv_usec * NS_PER_US;
}

void periodic_start(void) {
    next_point_ns = polled_ns(&clock_origin) + experiment_settings.poll_ns;
    next_sync_ns = 0;
    last_usage_ns = clock_origin.monotonic_ns;
    process->live.due_ticks = 1; /* not 0: modules pass the time 0 to mean that nothing is due */
}

void periodic_record_points(const struct format_anchor *now) {
    uint64_t period = experiment_settings.poll_ns;
    if (!period)
        return;
    for (uint64_t reached = polled_ns(now); next_point_ns <= reached;
         __atomic_store_n(&next_point_ns, next_point_ns + period, __ATOMIC_RELAXED)) {
        struct format_anchor at = *now;
        if (experiment_settings.poll_clock == POLL_WALL) {
            at.ticks -= clock_ticks_in(reached - next_point_ns, now);
            at.monotonic_ns = next_point_ns;
        }
        caliper_point_at(FORMAT_CALIPER_POLL, format_text_of(NULL), &at);
    }
}

uint64_t periodic_tick_ns(uint64_t cpu_ns) {
    return experiment_settings.poll_ns || cpu_ns < NS_PER_SECOND ? TICK_NS : SLOW_TICK_NS;
}

static void record_due_points(void) {
    struct format_anchor now = clock_now();
    if (polled_ns(&now) < __atomic_load_n(&next_point_ns, __ATOMIC_RELAXED))
        return;
    ssrt_lock();
    now = clock_now();
    periodic_record_points(&now);
    ssrt_unlock();
}

static uint64_t time_to_next(const struct format_anchor *now) {
    /* Heartbeats are more frequent at first, so that even a very short run has a known tick
     * rate. */
    uint64_t wait = now->monotonic_ns - clock_origin.monotonic_ns + SHORTEST_NS;
    if (wait > HEARTBEAT_NS)
        wait = HEARTBEAT_NS;
    if (!experiment_settings.poll_ns || experiment_settings.poll_clock != POLL_WALL)
        return wait;
    uint64_t point = __atomic_load_n(&next_point_ns, __ATOMIC_RELAXED);
    uint64_t left = point > now->monotonic_ns ? point - now->monotonic_ns : 0;
    left -= left / 16; /* the tick rate is an estimate, so come back early and check again */
    return left < wait ? left : wait;
}

/* Updates the usage, if that has not been done for `gap_ns`. Returns whether it did. */
static bool update_usage(uint64_t now, uint64_t gap_ns) {
    uint64_t last = __atomic_load_n(&last_usage_ns, __ATOMIC_RELAXED);
    /* The lock may be held for long, as while a file grows, and the program must not wait for it.
     */
    if (__atomic_load_n(&process->lock.word, __ATOMIC_RELAXED))
        return false;
    if (now < last + gap_ns || !__atomic_compare_exchange_n(&last_usage_ns, &last, now, false,
                                                            __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return false;
    ssrt_lock();
    if (!state_is_over() && process_is_own())
        usage_publish((uint32_t)caliper_last());
    ssrt_unlock();
    return true;
}

void periodic_run_due(void) {
    uint64_t due = __atomic_load_n(&process->live.due_ticks, __ATOMIC_RELAXED);
    if (experiment_settings.poll_ns && experiment_settings.poll_clock == POLL_WALL)
        record_due_points();
    struct format_anchor now = clock_now();
    uint64_t next = now.ticks + clock_ticks_in(time_to_next(&now), &now);
    if (!__atomic_compare_exchange_n(&process->live.due_ticks, &due, next, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED) ||
        state_is_over())
        return;
    file_heartbeat(&now);
    update_usage(now.monotonic_ns, IDLE_USAGE_NS);
    if ((file_status.flags & FORMAT_STATUS_PLAIN_WRITES) && now.monotonic_ns >= next_sync_ns) {
        ssrt_lock();
        next_sync_ns = now.monotonic_ns + NS_PER_SECOND / 2;
        file_sync();
        ssrt_unlock();
    }
}

void periodic_tick(void) {
    if (experiment_settings.poll_ns)
        record_due_points();
    if (update_usage(ssrt_monotonic_ns(), USAGE_NS))
        periodic_run_due();
}
