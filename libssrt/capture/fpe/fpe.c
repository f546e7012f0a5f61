/* The fpe experiment counts floating-point exceptions by kind and stack.
 *
 * It makes the exceptions trap. On SIGFPE, the instruction is run again as a single step with the
 * program's own settings, so that its result and flags are what they would have been. The SIGTRAP
 * after the step records the exceptions that it raised, and enables the traps again. */
#include "libssrt/capture/fpe/traps.h"
#include "libssrt/sdk/arch/floating.h"
#include "libssrt/sdk/arch/frames.h"
#include "libssrt/sdk/module.h"
#include "libssrt/sdk/overhead.h"
#include "libssrt/sdk/signals.h"
#include "libssrt/sdk/stack.h"

/* A trap costs microseconds, so their rate is limited. A thread may take BURST traps of each kind
 * at once, and after that PER_TICK for every TICK_NS of its CPU time. */
enum { BURST = 100000, PER_TICK = 20, TICK_NS = 4000000, BLOCKED_TICKS_WORTH_A_NOTE = 25 };

static const unsigned kind_bits[FORMAT_FPE_KINDS] = {
    [FORMAT_FPE_INVALID] = ARCH_FP_INVALID,
    [FORMAT_FPE_DIVIDE_BY_ZERO] = ARCH_FP_DIVIDE_BY_ZERO,
    [FORMAT_FPE_OVERFLOW] = ARCH_FP_OVERFLOW,
    [FORMAT_FPE_UNDERFLOW] = ARCH_FP_UNDERFLOW,
};

/* This state is thread-local rather than in the recorder, because a child process without recorders
 * inherits the traps too. */
static SSRT_THREAD_LOCAL struct {
    bool is_stepping;
    struct arch_fp_step step;
    uintptr_t pc;
    uint64_t mask;
    unsigned spent[FORMAT_FPE_KINDS];
    unsigned blocked_ticks;
    struct ssrt_timing timing; /* of both handlers, and the step and its trap between them */
} self;

static void begin_step(ucontext_t *context) {
    const uint64_t faults = signal_bit(SIGFPE) | signal_bit(SIGTRAP) | signal_bit(SIGSEGV) |
                            signal_bit(SIGBUS) | signal_bit(SIGILL);
    uint64_t *mask = signal_mask_in(context);
    self.timing = ssrt_overhead_begin_handler();
    self.is_stepping = true;
    self.pc = arch_context_pc(context);
    self.mask = *mask;
    self.step = arch_fp_step_begin(context);
    *mask = (*mask | ~faults) & ~signal_bit(SIGTRAP);
}

static void record(ucontext_t *context, unsigned raised, unsigned pausing) {
    struct ssrt_recorder *recorder = ssrt_recorder(MODULE_FPE);
    uint64_t now = ssrt_ticks();
    if (!recorder || !(raised | pausing) || !ssrt_ready(recorder, now))
        return;
    uintptr_t *pc = (uintptr_t *)arch_pc_in_context((uintptr_t)context), next_pc = *pc;
    *pc = self.pc;
    uint32_t stack = ssrt_stack_of_context(recorder, context).id;
    *pc = next_pc;
    for (unsigned kind = 0; kind < FORMAT_FPE_KINDS; kind++) {
        bool counts = raised & kind_bits[kind], pauses = pausing & kind_bits[kind];
        const uint64_t values[FORMAT_VALUES_MAX] = {
            counts, pauses, counts ? ssrt_ticks_since_start(now) : UINT64_MAX};
        if (counts || pauses)
            ssrt_count(recorder, FORMAT_TABLE_FPE, stack, kind, values);
        recorder->events += counts;
    }
}

static void end_step(ucontext_t *context) {
    unsigned raised = arch_fp_step_end(context, self.step), pausing = 0;
    self.is_stepping = false;
    *signal_mask_in(context) = self.mask;
    /* A tiny but exact result traps and sets the underflow flag, although it is not an underflow.
     * Clear the flag unless it was already set. */
    if (!raised && !traps.has_underflowed)
        arch_fp_context_clear(context, ARCH_FP_UNDERFLOW);
    traps.has_underflowed = arch_fp_context_flags(context) & ARCH_FP_UNDERFLOW;
    unsigned trapped = (raised ?: ARCH_FP_UNDERFLOW) & ~traps.paused;
    for (unsigned kind = 0; kind < FORMAT_FPE_KINDS; kind++)
        if (trapped & kind_bits[kind] && ++self.spent[kind] > BURST)
            pausing |= kind_bits[kind];
    traps.paused |= pausing;
    record(context, raised, pausing);
    ssrt_overhead_end_handler(self.timing);
}

static bool trap(int signal, siginfo_t *info, ucontext_t *context) {
    bool is_fault = info->si_code > 0;
    if (is_fault && self.is_stepping && arch_fp_is_stepping(context)) {
        end_step(context);
        if (signal == SIGTRAP) {
            traps_enable_in_context(context);
            return true;
        }
        /* The step trapped even with the program's own settings, so this signal is the
         * program's. */
    } else if (is_fault && signal == SIGFPE && arch_fp_is_trap(context)) {
        begin_step(context);
        return true;
    }
    return traps_defer_signal(signal, info, context);
}

/* Renews the thread's allowance of traps. It also enables them again if the thread lost them
 * without a hook noticing, as after a longjmp out of a signal handler. */
static void tick(struct ssrt_recorder *recorder, const ucontext_t *context, uint64_t periods) {
    (void)recorder;
    uint64_t earned = periods * PER_TICK;
    for (unsigned kind = 0; kind < FORMAT_FPE_KINDS; kind++)
        self.spent[kind] -= earned < self.spent[kind] ? (unsigned)earned : self.spent[kind];
    traps.paused = 0;
    traps.has_underflowed |= arch_fp_context_flags(context) & ARCH_FP_UNDERFLOW;
    self.blocked_ticks =
        traps_enable_in_context((ucontext_t *)context) ? 0 : self.blocked_ticks + 1;
    if (self.blocked_ticks == BLOCKED_TICKS_WORTH_A_NOTE)
        ssrt_note("a thread ran with SIGFPE or SIGTRAP blocked, and its floating-point exceptions "
                  "in that time were not seen");
}

static bool start(const struct settings *settings) {
    (void)settings;
    ssrt_stacks_prepare();
    return true;
}

static void thread_start(struct ssrt_recorder *recorder) {
    (void)recorder;
    self = (__typeof__(self)){0};
    traps_start_thread();
    ssrt_timer_start(MODULE_FPE, TICK_NS);
}

static void thread_end(struct ssrt_recorder *recorder) {
    (void)recorder;
    traps_end_thread();
}

static void exec(bool has_failed) {
    if (has_failed)
        traps_apply_own_state();
    else
        traps_restore_program_state();
}

SSRT_PRIVATE const struct ssrt_module ssrt_module_fpe = {.start = start,
                                                         .thread_start = thread_start,
                                                         .thread_end = thread_end,
                                                         .tick = tick,
                                                         .trap = trap,
                                                         .exec = exec,
                                                         .stop = traps_stop_all};
