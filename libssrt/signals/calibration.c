#include "libssrt/signals/calibration.h"

#include "libssrt/base/clock.h"
#include "libssrt/base/process.h"
#include "libssrt/signals/timer_signal.h"

#include <time.h>

enum { DELAY_NS = 30 * NS_PER_US, PATIENCE_NS = 300 * NS_PER_US };

static volatile bool has_arrived;

void calibration_note_signal(void) {
    has_arrived = true;
}

/* The median of three tries, since the thread may be preempted in one. */
static uint64_t typical(uint64_t (*try_once)(int), int argument) {
    uint64_t a = try_once(argument), b = try_once(argument), c = try_once(argument);
    uint64_t low = a < b ? a : b, high = a < b ? b : a;
    uint64_t median = c < low ? low : c < high ? c : high;
    return median < PATIENCE_NS ? median : 0;
}

static uint64_t time_signal(int tid) {
    siginfo_t info = {.si_signo = TIMER_SIGNAL, .si_code = SI_TIMER};
    info.si_value.sival_int = CALIBRATION_SLOT;
    uint64_t start = ssrt_monotonic_ns();
    sys(rt_tgsigqueueinfo, process->pid, tid, TIMER_SIGNAL, &info);
    return ssrt_monotonic_ns() - start;
}

uint64_t calibration_signal_ns(void) {
    return typical(time_signal, (int)sys(gettid));
}

/* Reads the clock until the signal has come. The longest gap is the time that it took away. */
static uint64_t time_timer(int timer) {
    has_arrived = false;
    sys(timer_settime, timer, 0, &(struct itimerspec){.it_value.tv_nsec = DELAY_NS});
    uint64_t start = ssrt_monotonic_ns(), last = start, longest = 0;
    for (bool done = false; !done;) {
        done = has_arrived || last - start > PATIENCE_NS;
        uint64_t now = ssrt_monotonic_ns();
        longest = now - last > longest ? now - last : longest;
        last = now;
    }
    return longest;
}

uint64_t calibration_timer_ns(void) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = TIMER_SIGNAL,
                             .sigev_value.sival_int = CALIBRATION_SLOT};
    event._sigev_un._tid = (int)sys(gettid);
    int timer = 0;
    if (sys(timer_create, CLOCK_MONOTONIC, &event, &timer) < 0)
        return 0;
    uint64_t ns = typical(time_timer, timer);
    sys(timer_delete, timer);
    return ns;
}
