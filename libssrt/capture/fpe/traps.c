#include "libssrt/capture/fpe/traps.h"

#include "libssrt/sdk/arch/floating.h"
#include "libssrt/sdk/jumps.h"
#include "libssrt/sdk/module.h"
#include "libssrt/sdk/signals.h"

#define TRAP_SIGNALS (signal_bit(SIGFPE) | signal_bit(SIGTRAP))
#define SENTINEL signal_bit(SIGSTKFLT)

SSRT_THREAD_LOCAL struct traps traps;
static bool has_stopped;

static unsigned wanted_kinds(void) {
    bool wanted = traps.is_measured && !__atomic_load_n(&has_stopped, __ATOMIC_RELAXED);
    return wanted ? ARCH_FP_KINDS & ~traps.paused : 0;
}

/* Enables or disables the traps to suit the mask that the program wants. Returns the signals that
 * must be unblocked despite that mask. */
static uint64_t enable_for_mask(uint64_t mask) {
    traps.unblocked = mask & SENTINEL ? mask & TRAP_SIGNALS : 0;
    traps.has_underflowed = arch_fp_flags() & ARCH_FP_UNDERFLOW;
    arch_fp_set_traps(mask & TRAP_SIGNALS & ~traps.unblocked ? 0 : wanted_kinds());
    return traps.unblocked;
}

void traps_start_thread(void) {
    uint64_t *mask = ssrt_signal_mask_outside_lock();
    if (*mask & SENTINEL) /* a forked child: recover the mask that the program set */
        *mask |= traps.unblocked;
    traps = (struct traps){.pid = (int)sys(getpid), .is_measured = true};
    *mask &= ~enable_for_mask(*mask);
}

void traps_end_thread(void) {
    traps.is_measured = false;
    arch_fp_set_traps(0);
}

void traps_stop_all(void) {
    __atomic_store_n(&has_stopped, true, __ATOMIC_RELAXED);
}

void traps_suspend(void) {
    if (!traps.is_measured)
        return;
    __atomic_store_n(&traps.is_suspended, true, __ATOMIC_SEQ_CST);
    arch_fp_set_traps(0);
}

void traps_resume(void) {
    if (!traps.is_measured)
        return;
    uint64_t mask = signal_mask_change(SIG_BLOCK, 0);
    traps.has_underflowed = arch_fp_flags() & ARCH_FP_UNDERFLOW;
    arch_fp_set_traps(mask & TRAP_SIGNALS ? 0 : wanted_kinds());
    __atomic_store_n(&traps.is_suspended, false, __ATOMIC_SEQ_CST);
}

void traps_restore_program_state(void) {
    if (traps.pid == sys(getpid))
        traps_suspend();
    else if (traps.is_measured)
        arch_fp_set_traps(0);
    if (traps.unblocked && signal_mask_change(SIG_BLOCK, 0) & SENTINEL)
        signal_mask_change(SIG_BLOCK, traps.unblocked);
}

/* Enable the traps before unblocking. If the unblocking lets a pending signal in, its handler
 * disables them again, and that must not be undone. */
void traps_apply_own_state(void) {
    if (!traps.is_measured || traps.pid != sys(getpid))
        return;
    uint64_t open = enable_for_mask(signal_mask_change(SIG_BLOCK, 0));
    if (open)
        signal_mask_change(SIG_UNBLOCK, open);
    __atomic_store_n(&traps.is_suspended, false, __ATOMIC_SEQ_CST);
}

bool traps_enable_in_context(ucontext_t *context) {
    bool is_open = !(*signal_mask_in(context) & TRAP_SIGNALS);
    if (!traps.is_suspended)
        arch_fp_set_context_traps(context, is_open ? wanted_kinds() : 0);
    return is_open;
}

void traps_check_saved_context(ucontext_t *context) {
    if (traps.is_measured && *signal_mask_in(context) & TRAP_SIGNALS)
        arch_fp_disable_saved_traps(context);
}

/* The jump may restore a mask that blocks the trap signals. It may also abandon a hook that has
 * suspended the traps. */
void jumps_before(const sigjmp_buf target) {
    uint64_t blocked = target->__mask_was_saved ? target->__saved_mask.__val[0] & TRAP_SIGNALS : 0;
    if (blocked && traps.is_measured) {
        traps_suspend();
        signal_mask_change(SIG_BLOCK, blocked);
    }
    __atomic_store_n(&traps.is_suspended, false, __ATOMIC_RELAXED);
}

bool traps_defer_signal(int signal, const siginfo_t *info, ucontext_t *context) {
    uint64_t *mask = signal_mask_in(context);
    bool is_fault = info->si_code > 0;
    /* A fault happens again when the handler returns. A breakpoint does not, so it cannot be
     * deferred. */
    if (!(traps.unblocked & signal_bit(signal)) || !(*mask & SENTINEL) ||
        (is_fault && signal == SIGTRAP))
        return false;
    *mask |= traps.unblocked;
    arch_fp_set_context_traps(context, 0);
    long pid = sys(getpid);
    if (info->si_code == SI_TKILL)
        sys(rt_tgsigqueueinfo, pid, sys(gettid), signal, info);
    else if (!is_fault && sys(rt_sigqueueinfo, pid, signal, info) < 0)
        sys(kill, pid, signal);
    return true;
}
