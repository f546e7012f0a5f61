/* The totaltime experiment samples each thread's stack at evenly spaced moments of wall time.
 *
 * A timer interrupts the thread at each moment, except during a call that a signal would cut short.
 * During such a call the timer is off, and the moments that pass are charged to the call. That
 * happens when the call returns, or earlier if any thread ends the caliper interval. Blocking the
 * signal would be cheaper, but a setuid in another thread would then wait for the call to
 * return. */
#include "libssrt/capture/wall/wall.h"

#include "libssrt/sdk/arch/frames.h"
#include "libssrt/sdk/interpose.h"
#include "libssrt/sdk/jumps.h"
#include "libssrt/sdk/sampler.h"
#include "libssrt/sdk/stack.h"

/* A thread's state. While `call.sp` is set, the thread is in a hooked call, and the runtime's lock
 * guards this structure and the recorder. */
struct state {
    struct arch_registers call; /* the registers on entry to the hooked function */
    uintptr_t link;             /* where that function returns to, if the stack does not say */
    bool is_being_read;         /* another thread is walking this thread's stack */
    bool is_listed;
    bool is_timer_off; /* the timer has been stopped permanently */
    struct ssrt_recorder *next;
    int cpu_clock;
    uint64_t due_ns;    /* the first moment that is not yet charged */
    uint64_t rested_ns; /* see wall_tick() */
    uint64_t charged_cpu_ns, ticked_cpu_ns;
    ucontext_t context; /* kept here so as not to use the program's stack */
};

static struct ssrt_recorder *recorders;
static bool has_stopped;

static struct state *state_of(struct ssrt_recorder *recorder) {
    return (struct state *)recorder->state;
}

static uintptr_t call_sp(const struct state *state) {
    return __atomic_load_n(&state->call.sp, __ATOMIC_SEQ_CST);
}

static uint64_t due_ns(const struct state *state) {
    return __atomic_load_n(&state->due_ns, __ATOMIC_RELAXED);
}

/* Charges the moments up to `ns` to the stack of `context`. If `now` is 0, no periodic caliper
 * point is recorded meanwhile. */
static void charge(struct ssrt_recorder *recorder, const ucontext_t *context, uint64_t ns,
                   uint64_t now) {
    struct state *state = state_of(recorder);
    if (ns < due_ns(state))
        return;
    bool ready = ssrt_ready(recorder, now);
    if (ns < due_ns(state)) /* a periodic point in ssrt_ready() has charged them */
        return;
    uint64_t moments = 1 + (ns - state->due_ns) / sampler_settings->interval_ns;
    __atomic_store_n(&state->due_ns, state->due_ns + moments * sampler_settings->interval_ns,
                     __ATOMIC_RELAXED);
    uint64_t cpu_ns = ssrt_timer_read(state->cpu_clock);
    uint64_t used_ns = cpu_ns > state->charged_cpu_ns ? cpu_ns - state->charged_cpu_ns : 0;
    state->charged_cpu_ns += used_ns;
    if (ready)
        sampler_record(recorder, context, now ?: ssrt_ticks(),
                       (const uint64_t[FORMAT_VALUES_MAX]){moments, moments, used_ns});
}

/* Charges the moments up to `ns` to the call in progress. The caller holds the lock. */
static void charge_call(struct ssrt_recorder *recorder, uint64_t ns, uint64_t now) {
    struct state *state = state_of(recorder);
    uintptr_t context = (uintptr_t)&state->context;
    *(uintptr_t *)arch_pc_in_context(context) = state->call.pc;
    *(uintptr_t *)arch_register_in_context(context, ARCH_SP) = call_sp(state);
    *(uintptr_t *)arch_register_in_context(context, ARCH_FP) = state->call.fp;
    *(uintptr_t *)arch_register_in_context(context, ARCH_BASE) = state->call.base;
    if (ARCH_RETURN_OFFSET == 0)
        *(uintptr_t *)arch_register_in_context(context, ARCH_LINK) = state->link;
    charge(recorder, &state->context, ns, now);
}

static void boundary(const struct format_anchor *at) {
    for (struct ssrt_recorder *each = recorders; each; each = state_of(each)->next) {
        struct state *state = state_of(each);
        if (at->monotonic_ns < due_ns(state))
            continue;
        __atomic_store_n(&state->is_being_read, true, __ATOMIC_SEQ_CST);
        if (call_sp(state))
            charge_call(each, at->monotonic_ns, 0);
        __atomic_store_n(&state->is_being_read, false, __ATOMIC_RELEASE);
    }
}

/* Ends the call in progress and restarts the timer. This must not be inlined: its return address
 * then lies where the hooked function's did, so the stack can still be walked from `call.sp`. */
__attribute__((noinline)) static void end_call(struct ssrt_recorder *recorder) {
    struct state *state = state_of(recorder);
    uint64_t ns = ssrt_monotonic_ns();
    if (ns >= due_ns(state)) {
        ssrt_lock();
        if (call_sp(state))
            charge_call(recorder, ns, ssrt_ticks());
        ssrt_unlock();
    }
    __atomic_store_n(&state->call.sp, 0, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&state->is_being_read, __ATOMIC_SEQ_CST)) {
        ssrt_lock();
        ssrt_unlock();
    }
    if (!state->is_timer_off)
        ssrt_timer_set_wall(due_ns(state), sampler_settings->interval_ns);
}

/* Whether code with that stack pointer is a signal handler that interrupted the call in progress.
 * If not, the thread left the call in a way that no hook sees. */
static bool is_inside_call(const struct state *state, uintptr_t sp) {
    return sp == call_sp(state) || ssrt_stack_is_deeper(sp, call_sp(state));
}

__attribute__((noinline)) static bool is_nested(struct ssrt_recorder *recorder, uintptr_t sp) {
    if (is_inside_call(state_of(recorder), sp))
        return true;
    end_call(recorder);
    return false;
}

__attribute__((noinline)) static long invoke(void *function, const long *arguments) {
    return next_call_untyped(function, arguments);
}

long wall_call(void *function, const long *arguments) {
    struct ssrt_recorder *recorder = ssrt_recorder(MODULE_WALL);
    if (!recorder)
        return invoke(function, arguments);
    struct state *state = state_of(recorder);
    /* Stop the timer, or it would fire once more. */
    if (__atomic_load_n(&has_stopped, __ATOMIC_RELAXED)) {
        if (!state->is_timer_off)
            ssrt_timer_set_wall(0, 0);
        state->is_timer_off = true;
        return invoke(function, arguments);
    }
    uintptr_t frame = (uintptr_t)__builtin_dwarf_cfa();
    if (call_sp(state) && is_nested(recorder, frame)) {
        ssrt_timer_set_wall(0, 0);
        return invoke(function, arguments);
    }
    ssrt_stack_note_thread(recorder);
    /* Publish the call before stopping the timer. Otherwise a hooked call in a signal handler could
     * start the timer again. */
    struct arch_registers here = arch_registers_here();
    state->call.pc = (uintptr_t)function;
    state->link = here.pc;
    state->call.fp = here.fp;
    state->call.base = here.base;
    __atomic_store_n(&state->call.sp, here.sp + (uintptr_t)ARCH_RETURN_OFFSET, __ATOMIC_SEQ_CST);
    bool is_timed = ssrt_timer_set_wall(0, 0);
    if (!is_timed) /* as in a child of vfork */
        __atomic_store_n(&state->call.sp, 0, __ATOMIC_SEQ_CST);
    long result = invoke(function, arguments);
    if (is_timed && recorder == ssrt_recorder(MODULE_WALL)) /* a handler may have forked */
        end_call(recorder);
    return result;
}

/* Returns the calling thread's recorder if the thread is in a hooked call, or else NULL. */
static struct ssrt_recorder *recorder_in_call(void) {
    struct ssrt_recorder *recorder = ssrt_self ? ssrt_self->of[MODULE_WALL] : NULL;
    return recorder && call_sp(state_of(recorder)) ? recorder : NULL;
}

void wall_abandon_call(void) {
    struct ssrt_recorder *recorder = recorder_in_call();
    if (recorder)
        end_call(recorder);
}

void jumps_before(const sigjmp_buf target) {
    struct ssrt_recorder *recorder = recorder_in_call();
    if (recorder && jumps_leave(target, call_sp(state_of(recorder))))
        end_call(recorder);
}

/* A sample of a very deep stack may take longer than the interval. The program would then never run
 * again, so it gets some time after each sample. The next sample has the moments in between. */
static void wall_tick(struct ssrt_recorder *recorder, const ucontext_t *context) {
    struct state *state = state_of(recorder);
    uint64_t ns = ssrt_monotonic_ns();
    if (call_sp(state) || ns < state->rested_ns)
        return;
    charge(recorder, context, ns, ssrt_ticks());
    uint64_t end_ns = ssrt_monotonic_ns(), interval_ns = sampler_settings->interval_ns;
    state->rested_ns = end_ns - ns > interval_ns / 2 ? end_ns + interval_ns : 0;
}

/* A thread that uses CPU time during a call may be in a signal handler, or may have abandoned the
 * call. The CPU time since the last tick is charged to the running code, and the rest of the wall
 * time to the call. */
static void cpu_tick(struct ssrt_recorder *recorder, const ucontext_t *context, uint64_t periods) {
    (void)periods;
    struct state *state = state_of(recorder);
    if (!call_sp(state))
        return;
    ssrt_lock();
    uint64_t ns = ssrt_monotonic_ns(), cpu_ns = ssrt_timer_read(state->cpu_clock);
    uint64_t since =
        state->ticked_cpu_ns > state->charged_cpu_ns ? state->ticked_cpu_ns : state->charged_cpu_ns;
    state->ticked_cpu_ns = cpu_ns;
    charge_call(recorder, ns - (cpu_ns > since ? cpu_ns - since : 0), ssrt_ticks());
    charge(recorder, context, ns, ssrt_ticks());
    ssrt_unlock();
    uintptr_t sp = arch_context_sp(context) + (uintptr_t)ARCH_RETURN_OFFSET;
    if (!is_inside_call(state, sp))
        end_call(recorder);
}

static void thread_start(struct ssrt_recorder *recorder) {
    struct state *state = state_of(recorder);
    if (!state->is_listed) {
        state->is_listed = true;
        state->next = recorders;
        recorders = recorder;
    }
    state->cpu_clock = ssrt_timer_clock((int)sys(gettid), SSRT_CLOCK_EXACT_CPU);
    state->ticked_cpu_ns = state->charged_cpu_ns = ssrt_timer_read(state->cpu_clock);
    state->due_ns = ssrt_timer_make_wall(sampler_settings->interval_ns);
    ssrt_timer_set_wall(state->due_ns, sampler_settings->interval_ns);
    ssrt_timer_start(MODULE_WALL, sampler_settings->interval_ns);
}

static void thread_end(struct ssrt_recorder *recorder) {
    if (call_sp(state_of(recorder)))
        end_call(recorder);
}

static bool start(const struct settings *settings) {
    sampler_start(settings, MODULE_WALL);
    if (!wall_hook_streams())
        ssrt_warn(
            "this C library's streams cannot be followed, so a sample may interrupt a read or "
            "write through stdio on a socket with a time-out");
    return true;
}

static void after_fork(void) {
    recorders = NULL;
    sampler_describe();
}

static void stop(void) {
    __atomic_store_n(&has_stopped, true, __ATOMIC_RELAXED);
}

SSRT_PRIVATE const struct ssrt_module ssrt_module_wall = {.thread_size = sizeof(struct state),
                                                          .start = start,
                                                          .after_fork = after_fork,
                                                          .thread_start = thread_start,
                                                          .thread_end = thread_end,
                                                          .tick = cpu_tick,
                                                          .wall_tick = wall_tick,
                                                          .boundary = boundary,
                                                          .stop = stop};
