#include "libssrt/signals/timer.h"

#include "libssrt/base/clock.h"
#include "libssrt/base/message.h"
#include "libssrt/base/overhead.h"
#include "libssrt/base/process.h"
#include "libssrt/base/settings.h"
#include "libssrt/control/modules.h"
#include "libssrt/control/periodic.h"
#include "libssrt/control/state.h"
#include "libssrt/sdk/signals.h"
#include "libssrt/signals/calibration.h"
#include "libssrt/signals/overflow.h"
#include "libssrt/signals/rings.h"

#include <time.h>

static bool signal_in_use;
static signal_handler *libc_handler;
static uint64_t interrupt_ns; /* what a timer's interrupt adds to the cost of its signal */

struct tick {
    struct thread *thread;
    const siginfo_t *info;
    const ucontext_t *context;
};

static struct timespec timespec_of(uint64_t ns) {
    return (struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
}

static bool set(const struct thread *thread, int slot, int flags, uint64_t first_ns,
                uint64_t period_ns) {
    struct itimerspec times = {timespec_of(period_ns), timespec_of(first_ns)};
    return sys(timer_settime, thread->timers[slot] - 1, flags, &times) == 0;
}

/* Every signal interrupts the program, so the sampler's timer also drives the periodic work if its
 * interval fits. */
static bool sampler_is_periodic(const struct thread *thread) {
    return thread->timers[MODULE_SAMPLE] &&
           periodic_tick_ns(UINT64_MAX) % experiment_settings.interval_ns == 0;
}

/* Counts `ns` of the thread's CPU time, and does the periodic work if that is due. This also
 * samples the runtime: a tick that finds it at work counts as overhead. */
static void advance(const struct tick *tick, uint64_t ns) {
    struct thread *thread = tick->thread;
    if (thread->is_in_own_call || overhead_is_own_code(arch_context_pc(tick->context)))
        overhead_add(ns);
    uint64_t period_ns = periodic_tick_ns(thread->ticked_ns);
    bool is_due = thread->ticked_ns % period_ns + ns >= period_ns;
    thread->ticked_ns += ns;
    if (is_due)
        periodic_tick();
}

static void tick_periodic(const struct tick *tick, uint64_t periods) {
    uint64_t period_ns = periodic_tick_ns(tick->thread->ticked_ns);
    advance(tick, periods * period_ns);
    uint64_t next_ns = periodic_tick_ns(tick->thread->ticked_ns);
    if (next_ns != period_ns)
        set(tick->thread, THREAD_PERIODIC_TIMER, 0, next_ns, next_ns);
}

static void tick_module(const struct tick *tick, int module, uint64_t periods) {
    modules[module]->tick(tick->thread->recorders.of[module], tick->context, periods);
    if (module == MODULE_SAMPLE && sampler_is_periodic(tick->thread))
        advance(tick, periods * experiment_settings.interval_ns);
}

static void dispatch(const struct tick *tick) {
    int slot = tick->info->si_value.sival_int;
    uint64_t periods = 1 + (uint64_t)tick->info->si_overrun;
    if (state_is_over())
        timers_stop(tick->thread);
    else if (tick->info->si_code != SI_TIMER && rings_sent(tick->info))
        rings_deliver(tick->thread, tick->context);
    else if (tick->info->si_code != SI_TIMER)
        overflow_deliver(tick->thread, tick->context);
    else if (slot == THREAD_PERIODIC_TIMER)
        tick_periodic(tick, periods);
    else if (slot == THREAD_WALL_TIMER)
        modules[MODULE_WALL]->wall_tick(tick->thread->recorders.of[MODULE_WALL], tick->context);
    else
        tick_module(tick, slot, periods);
}

static void deliver(void *argument) {
    const struct tick *tick = argument;
    struct ssrt_timing timing = ssrt_overhead_begin_handler();
    bool was_reading_clock = clock_is_being_read;
    tick->thread->is_in_own_call = was_reading_clock || ssrt_thread_in_runtime;
    dispatch(tick);
    tick->thread->is_in_own_call = false;
    clock_is_being_read = was_reading_clock;
    /* A CPU timer rides on the kernel's tick. The others need an interrupt of their own. */
    if (tick->info->si_code != SI_TIMER || tick->info->si_value.sival_int == THREAD_WALL_TIMER)
        overhead_add(interrupt_ns);
    ssrt_overhead_end_handler(timing);
}

static void on_signal(int signal, siginfo_t *info, void *context) {
    bool is_overflow = info->si_code >= POLL_IN && info->si_code <= POLL_HUP;
    if (info->si_code != SI_TIMER && !is_overflow) {
        signal_handler *handler = __atomic_load_n(&libc_handler, __ATOMIC_ACQUIRE);
        if (signal_is_function(handler))
            handler(signal, info, context);
        return;
    }
    struct tick tick = {thread_self(), info, context};
    unsigned slot = (unsigned)info->si_value.sival_int;
    if (!is_overflow && slot == CALIBRATION_SLOT)
        calibration_note_signal();
    else if (tick.thread && (is_overflow || (slot < THREAD_TIMERS && tick.thread->timers[slot])))
        thread_switch_to_work_stack(deliver, &tick);
}

/* From version 2.34, glibc installs its own handler for the signal when the first thread is
 * created. That handler ignores timer signals, so ours is put back and passes glibc's signals on to
 * it. */
void ssrt_timer_reclaim_signal(void) {
    if (!__atomic_load_n(&signal_in_use, __ATOMIC_RELAXED))
        return;
    struct arch_action now = signal_action(TIMER_SIGNAL);
    if (now.handler == on_signal)
        return;
    ssrt_lock();
    /* Swap the actions in one step, because glibc may install its handler at any moment. */
    now = signal_install(TIMER_SIGNAL, on_signal, SA_ONSTACK | SA_RESTART, UINT64_MAX);
    if (now.handler != on_signal)
        __atomic_store_n(&libc_handler, now.handler, __ATOMIC_RELEASE);
    ssrt_unlock();
}

/* Each thread's timer starts at a different, evenly spread point of the period, so that many short
 * threads together get their fair share of samples. The first thread waits a whole period. */
static uint64_t first_expiry(const struct thread *thread, uint64_t period_ns) {
    uint32_t golden_fraction = thread->number * 0x9e3779b9u;
    return period_ns - (uint64_t)((unsigned __int128)period_ns * golden_fraction >> 32);
}

void timer_take_signal(void) {
    __atomic_store_n(&signal_in_use, true, __ATOMIC_RELAXED);
    ssrt_timer_reclaim_signal();
}

void timer_calibrate(void) {
    timer_take_signal();
    overhead_signal_ns = calibration_signal_ns();
    if (!modules[MODULE_SAMPLE] && !modules[MODULE_WALL] && !modules[MODULE_HWC])
        return;
    uint64_t both_ns = calibration_timer_ns();
    interrupt_ns = both_ns > overhead_signal_ns ? both_ns - overhead_signal_ns : 0;
}

static bool make(struct thread *thread, int slot, clockid_t clock) {
    timer_take_signal();
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = TIMER_SIGNAL,
                             .sigev_value.sival_int = slot};
    event._sigev_un._tid = (int)sys(gettid);
    int timer = 0;
    long result = sys(timer_create, clock, &event, &timer);
    if (result < 0) {
        ssrt_warn("some threads are not sampled: cannot create a timer (see ulimit -i): ",
                  message_cause((int)-result));
        return false;
    }
    thread->timers[slot] = timer + 1;
    return true;
}

static bool timer_start(struct thread *thread, int slot, uint64_t period_ns) {
    return make(thread, slot, CLOCK_THREAD_CPUTIME_ID) &&
           set(thread, slot, 0, first_expiry(thread, period_ns), period_ns);
}

void timer_start_periodic(struct thread *thread) {
    thread->ticked_ns = 0;
    if (!sampler_is_periodic(thread))
        timer_start(thread, THREAD_PERIODIC_TIMER, periodic_tick_ns(0));
}

uint64_t ssrt_timer_make_wall(uint64_t period_ns) {
    ssrt_lock();
    struct thread *thread = thread_self();
    make(thread, THREAD_WALL_TIMER, CLOCK_MONOTONIC);
    ssrt_unlock();
    return ssrt_monotonic_ns() + first_expiry(thread, period_ns);
}

bool ssrt_timer_set_wall(uint64_t first_ns, uint64_t period_ns) {
    const struct thread *thread = thread_self();
    return thread && process->pid &&
           set(thread, THREAD_WALL_TIMER, TIMER_ABSTIME, first_ns, period_ns);
}

uint64_t ssrt_timer_read(int clock) {
    return clock_read_ns(clock);
}

uint64_t ssrt_timer_start(enum module_id module, uint64_t period_ns) {
    ssrt_lock();
    struct thread *thread = thread_self();
    bool started = thread && timer_start(thread, (int)module, period_ns);
    ssrt_unlock();
    return started ? first_expiry(thread, period_ns) : 0;
}

static int start_counter(struct thread *thread) {
    timer_take_signal();
    return overflow_start(thread);
}

const char *ssrt_timer_count(enum module_id module, const struct counter *events, uint64_t every) {
    ssrt_lock();
    overflow_configure(module, events, every);
    int error = thread_self() ? start_counter(thread_self()) : 0;
    const char *cause = error ? message_cause(error) : NULL;
    ssrt_unlock();
    return cause;
}

const char *ssrt_ring_open(enum module_id module, unsigned ring,
                           const struct perf_event_attr *attributes, bool signals) {
    ssrt_lock();
    timer_take_signal();
    int error = thread_self() ? rings_open(thread_self(), module, ring, attributes, signals) : 0;
    const char *cause = error ? message_cause(error) : NULL;
    ssrt_unlock();
    return cause;
}

void timer_restart_counter(struct thread *thread) {
    ssrt_lock();
    if (thread->overflow.is_wanted && !thread->overflow.pages[0] && start_counter(thread))
        ssrt_warn("a counter could not be started again after a failed exec: samples are missing");
    ssrt_unlock();
}

void timers_stop(struct thread *thread) {
    for (int slot = 0; slot < THREAD_TIMERS; slot++) {
        if (thread->timers[slot])
            sys(timer_delete, thread->timers[slot] - 1);
        thread->timers[slot] = 0;
    }
    rings_close(thread);
    overflow_stop(thread);
    thread->overflow = (struct thread_overflow){0};
}
