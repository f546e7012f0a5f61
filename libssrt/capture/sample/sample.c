/* The usertime and pcsamp experiments take a sample for every interval of each thread's CPU time.
 *
 * A CPU timer fires only on the kernel's tick. For a shorter interval the module uses its fast
 * mode: the kernel's task clock samples user time, and the timer samples only system time, because
 * a signal from the task clock would interrupt system calls. */
#include "libssrt/sdk/sampler.h"

#include <time.h>

struct state {
    bool is_fast;
    uint64_t seen_system_ns, charged_ns; /* used only in the fast mode */
    uint64_t due_ns; /* the thread's CPU time at which the next sample is due; 0 if not tracked */
    uint64_t owed;   /* unsampled periods of earlier threads that used this recorder */
};

static bool wants_fast;

/* Returns the thread's system time, from the two clocks that the kernel advances on its tick. */
static uint64_t system_ns(void) {
    return ssrt_timer_read(ssrt_timer_clock(0, SSRT_CLOCK_TICKED_CPU)) -
           ssrt_timer_read(ssrt_timer_clock(0, SSRT_CLOCK_TICKED_USER));
}

static uint64_t cpu_ns(void) {
    return ssrt_timer_read(ssrt_timer_clock(0, SSRT_CLOCK_EXACT_CPU));
}

static bool start(const struct settings *settings) {
    struct timespec kernel_tick = {0};
    sys(clock_getres, CLOCK_MONOTONIC_COARSE, &kernel_tick);
    wants_fast = settings->interval_ns < (uint64_t)kernel_tick.tv_nsec;
    sampler_start(settings, MODULE_SAMPLE);
    return true;
}

static bool start_fast(void) {
    static const struct counter task_clock = {
        1, {{.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK}}};
    const char *cause = ssrt_timer_count(MODULE_SAMPLE, &task_clock, sampler_settings->interval_ns);
    if (cause)
        ssrt_note("samples came only at the kernel's tick, each weighted by the intervals that it "
                  "stands for: perf_event gave \"",
                  cause, "\" (see kernel.perf_event_paranoid and ulimit -l)");
    return !cause;
}

static void thread_start(struct ssrt_recorder *recorder) {
    struct state *state = (struct state *)recorder->state;
    state->is_fast = wants_fast && start_fast();
    state->seen_system_ns = state->is_fast ? system_ns() : 0;
    state->charged_ns = state->is_fast ? cpu_ns() : 0;
    uint64_t first_ns = ssrt_timer_start(MODULE_SAMPLE, sampler_settings->interval_ns);
    state->due_ns = first_ns && !state->is_fast ? cpu_ns() + first_ns : 0;
}

/* A sample that is due is delivered only at the kernel's next tick, so a short thread would lose
 * its last milliseconds. The thread has no stack left to charge them to. They are added to the
 * first sample of the next thread, which most likely does the same work. */
static void thread_end(struct ssrt_recorder *recorder) {
    struct state *state = (struct state *)recorder->state;
    uint64_t now = state->due_ns ? cpu_ns() : 0;
    if (now > state->due_ns && __atomic_load_n(&recorder->live->epoch, __ATOMIC_RELAXED))
        state->owed += 1 + (now - state->due_ns) / sampler_settings->interval_ns;
}

/* Returns the periods of system time to charge to this sample. The kernel's ticks show where system
 * time is spent, but on a busy machine not how much. The amount is the CPU time that the task clock
 * did not sample. */
static uint64_t system_periods(struct state *state) {
    uint64_t now = system_ns();
    /* A tick between the two readings can lower it. */
    if ((int64_t)(now - state->seen_system_ns) <= 0)
        return 0;
    state->seen_system_ns = now;
    int64_t uncharged = (int64_t)(cpu_ns() - state->charged_ns);
    uint64_t periods = uncharged > 0 ? (uint64_t)uncharged / sampler_settings->interval_ns : 0;
    state->charged_ns += periods * sampler_settings->interval_ns;
    return periods;
}

static void overflow(struct ssrt_recorder *recorder, const ucontext_t *context) {
    ((struct state *)recorder->state)->charged_ns += sampler_settings->interval_ns;
    sampler_take_one(recorder, context);
}

static void tick(struct ssrt_recorder *recorder, const ucontext_t *context, uint64_t periods) {
    struct state *state = (struct state *)recorder->state;
    if (state->is_fast) {
        periods = system_periods(state);
    } else {
        state->due_ns += periods * sampler_settings->interval_ns;
        periods += state->owed;
        state->owed = 0;
    }
    sampler_take(recorder, context, periods);
}

SSRT_PRIVATE const struct ssrt_module ssrt_module_sample = {.thread_size = sizeof(struct state),
                                                            .start = start,
                                                            .after_fork = sampler_describe,
                                                            .thread_start = thread_start,
                                                            .thread_end = thread_end,
                                                            .tick = tick,
                                                            .overflow = overflow};
