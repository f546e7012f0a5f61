#include "libssrt/capture/fpe/arming.h"

#include "libssrt/sdk/arch/floating.h"
#include "libssrt/sdk/jumps.h"
#include "libssrt/sdk/module.h"
#include "libssrt/sdk/signals.h"

#define TRAP_SIGNALS (signal_bit(SIGFPE) | signal_bit(SIGTRAP))
#define WITNESS signal_bit(SIGSTKFLT)

SSRT_THREAD_LOCAL struct arming arming;
static bool has_stopped;

static unsigned wanted_kinds(void) {
    bool wanted = arming.is_measured && !__atomic_load_n(&has_stopped, __ATOMIC_RELAXED);
    return wanted ? ARCH_FP_KINDS & ~arming.paused : 0;
}

/* Arms the thread for the mask that the program wants, and gives the signals to leave open. */
static uint64_t arm_for(uint64_t mask) {
    arming.concealed = mask & WITNESS ? mask & TRAP_SIGNALS : 0;
    arming.has_underflowed = arch_fp_flags() & ARCH_FP_UNDERFLOW;
    arch_fp_arm(mask & TRAP_SIGNALS & ~arming.concealed ? 0 : wanted_kinds());
    return arming.concealed;
}

void arming_start_thread(void) {
    uint64_t *mask = ssrt_signal_mask_outside_lock();
    if (*mask & WITNESS) /* in a forked child */
        *mask |= arming.concealed;
    arming = (struct arming){.pid = (int)sys(getpid), .is_measured = true};
    *mask &= ~arm_for(*mask);
}

void arming_end_thread(void) {
    arming.is_measured = false;
    arch_fp_arm(0);
}

void arming_stop_all(void) {
    __atomic_store_n(&has_stopped, true, __ATOMIC_RELAXED);
}

void arming_hold(void) {
    if (!arming.is_measured)
        return;
    __atomic_store_n(&arming.is_held, true, __ATOMIC_SEQ_CST);
    arch_fp_arm(0);
}

void arming_release(void) {
    if (!arming.is_measured)
        return;
    uint64_t mask = signal_mask_change(SIG_BLOCK, 0);
    arming.has_underflowed = arch_fp_flags() & ARCH_FP_UNDERFLOW;
    arch_fp_arm(mask & TRAP_SIGNALS ? 0 : wanted_kinds());
    __atomic_store_n(&arming.is_held, false, __ATOMIC_SEQ_CST);
}

void arming_reveal(void) {
    if (arming.pid == sys(getpid))
        arming_hold();
    else if (arming.is_measured)
        arch_fp_arm(0);
    if (arming.concealed && signal_mask_change(SIG_BLOCK, 0) & WITNESS)
        signal_mask_change(SIG_BLOCK, arming.concealed);
}

/* Arming comes first: a pending signal that the unblocking lets in disarms the thread again. */
void arming_conceal(void) {
    if (!arming.is_measured || arming.pid != sys(getpid))
        return;
    uint64_t open = arm_for(signal_mask_change(SIG_BLOCK, 0));
    if (open)
        signal_mask_change(SIG_UNBLOCK, open);
    __atomic_store_n(&arming.is_held, false, __ATOMIC_SEQ_CST);
}

bool arming_renew(ucontext_t *context) {
    bool is_open = !(*signal_mask_in(context) & TRAP_SIGNALS);
    if (!arming.is_held)
        arch_fp_arm_context(context, is_open ? wanted_kinds() : 0);
    return is_open;
}

void arming_check_saved(ucontext_t *context) {
    if (arming.is_measured && *signal_mask_in(context) & TRAP_SIGNALS)
        arch_fp_disarm_saved(context);
}

/* The jump may bring back a mask that forbids traps, and may leave a hook that holds them off. */
void jumps_before(const sigjmp_buf target) {
    uint64_t blocked = target->__mask_was_saved ? target->__saved_mask.__val[0] & TRAP_SIGNALS : 0;
    if (blocked && arming.is_measured) {
        arming_hold();
        signal_mask_change(SIG_BLOCK, blocked);
    }
    __atomic_store_n(&arming.is_held, false, __ATOMIC_RELAXED);
}

bool arming_put_off(int signal, const siginfo_t *info, ucontext_t *context) {
    uint64_t *mask = signal_mask_in(context);
    bool is_fault = info->si_code > 0;
    /* A fault recurs by itself; a breakpoint would not. */
    if (!(arming.concealed & signal_bit(signal)) || !(*mask & WITNESS) ||
        (is_fault && signal == SIGTRAP))
        return false;
    *mask |= arming.concealed;
    arch_fp_arm_context(context, 0);
    long pid = sys(getpid);
    if (info->si_code == SI_TKILL)
        sys(rt_tgsigqueueinfo, pid, sys(gettid), signal, info);
    else if (!is_fault && sys(rt_sigqueueinfo, pid, signal, info) < 0)
        sys(kill, pid, signal);
    return true;
}
