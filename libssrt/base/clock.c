#include "libssrt/base/clock.h"

#include "libssrt/base/process.h"

#include <string.h>
#include <time.h>

bool ssrt_ticks_are_cycles;
struct format_anchor clock_origin;
SSRT_THREAD_LOCAL volatile bool clock_is_being_read;
static int (*get_time)(clockid_t, struct timespec *) = clock_gettime;

static uint64_t ns_of(const struct timespec *time) {
    return (uint64_t)time->tv_sec * NS_PER_SECOND + (uint64_t)time->tv_nsec;
}

static uint64_t read_fast(clockid_t clock) {
    struct timespec time = {0};
    clock_is_being_read = true;
    get_time(clock, &time);
    clock_is_being_read = false;
    return ns_of(&time);
}

uint64_t clock_read_ns(int clock) {
    struct timespec time = {0};
    sys(clock_gettime, clock, &time);
    return ns_of(&time);
}

uint64_t ssrt_monotonic_ns(void) {
    return read_fast(CLOCK_MONOTONIC);
}

uint64_t ssrt_ticks_since_start(uint64_t ticks) {
    return ticks > clock_origin.ticks ? ticks - clock_origin.ticks : 0;
}

/* The runtime uses the cycle counter only if it is the kernel's clock source. The kernel has then
 * checked that it runs at a constant rate and agrees between processors. */
static void choose_ticks(void *unused) {
    (void)unused;
    char source[32];
    process_read_file("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
                      sizeof source);
    ssrt_ticks_are_cycles = strcmp(source, ARCH_CLOCK_SOURCE "\n") == 0;
}

void clock_start(void) {
    get_time = process_libc_function("clock_gettime");
    ssrt_in_helper_thread(choose_ticks, NULL);
    clock_after_fork();
}

void clock_after_fork(void) {
    clock_origin = clock_now();
}

struct format_anchor clock_now(void) {
    enum { TRIES = 4, CLOSE_ENOUGH_TICKS = 2000 };
    struct format_anchor now;
    /* Read again if the thread was interrupted between the readings, since the gap would distort
     * the tick rate of a short run. */
    for (int i = 0; i < TRIES; i++) {
        uint64_t before = ssrt_ticks();
        now.monotonic_ns = ssrt_monotonic_ns();
        now.realtime_ns = read_fast(CLOCK_REALTIME);
        now.ticks = ssrt_ticks_are_cycles ? before : now.monotonic_ns;
        if (ssrt_ticks() - before < CLOSE_ENOUGH_TICKS)
            break;
    }
    return now;
}

uint64_t clock_ticks_in(uint64_t ns, const struct format_anchor *now) {
    uint64_t elapsed = now->monotonic_ns - clock_origin.monotonic_ns;
    if (!elapsed)
        return ns;
    return (uint64_t)((unsigned __int128)ns * ssrt_ticks_since_start(now->ticks) / elapsed);
}
