#include "libssrt/signals/fatal.h"

#include "libssrt/base/process.h"
#include "libssrt/control/modules.h"
#include "libssrt/control/termination.h"
#include "libssrt/sdk/arch/frames.h"
#include "libssrt/sdk/signals.h"
#include "libssrt/sdk/stack.h"
#include "libssrt/sdk/valgrind.h"
#include "libssrt/signals/altstack.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

/* When abort() raises its signal, a return address into it lies within this many words of the stack
 * pointer. */
enum { ABORT_REACH = 64 };

static uintptr_t abort_start, abort_size;

void fatal_start(void) {
    Dl_info info;
    const ElfW(Sym) *symbol = NULL;
    void *function = process_libc_function("abort");
    if (dladdr1(function, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol) {
        abort_start = (uintptr_t)function;
        abort_size = symbol->st_size;
    }
}

bool fatal_by_default(int signal) {
    const uint64_t harmless = signal_bit(SIGCHLD) | signal_bit(SIGCONT) | signal_bit(SIGURG) |
                              signal_bit(SIGWINCH) | signal_bit(SIGTSTP) | signal_bit(SIGTTIN) |
                              signal_bit(SIGTTOU) | signal_bit(SIGSTOP);
    /* The first process of a pid namespace is never killed by a default action. */
    return !(harmless & signal_bit(signal)) && sys(getpid) != 1;
}

/* A fault interrupts the thread only in its own code, and never halfway through the update of a
 * recorder. The same signal from another process might. */
static bool is_own_fault(int signal, const siginfo_t *info) {
    const uint64_t faults = signal_bit(SIGSEGV) | signal_bit(SIGBUS) | signal_bit(SIGFPE) |
                            signal_bit(SIGILL) | signal_bit(SIGABRT) | signal_bit(SIGTRAP) |
                            signal_bit(SIGSYS);
    return faults & signal_bit(signal) && (info->si_code > 0 || info->si_pid == sys(getpid));
}

/* Any one of the thread's recorders can hold the stack. */
static void record_stack(const ucontext_t *context) {
    for (int module = MODULE_COUNT - 1; ssrt_self && module >= 0; module--) {
        struct ssrt_recorder *recorder = ssrt_self->of[module];
        if (recorder && ssrt_recorder_follow(recorder)) {
            struct format_crash_record crash = {ssrt_stack_of_context(recorder, context).id};
            ssrt_record(recorder, FORMAT_RECORD_CRASH, &crash);
            return;
        }
    }
}

struct death {
    int signal;
    const ucontext_t *fault;
};

/* The end is recorded before the stack, because that creates a postponed file. Recording it again
 * trims the file and writes the stack out. */
static void record(void *argument) {
    const struct death *death = argument;
    modules_call(fatal_signal, death->signal);
    termination_record(FORMAT_ENDING_SIGNAL, death->signal);
    if (!death->fault)
        return;
    record_stack(death->fault);
    termination_record(FORMAT_ENDING_SIGNAL, death->signal);
}

/* The default action comes last. With it, a fault in another thread kills the process at once. */
void fatal_prepare(int signal, const ucontext_t *fault) {
    if (process_is_own())
        thread_run_on_work_stack(record, &(struct death){signal, fault});
    signal_swap(signal, &(struct arch_action){0});
}

/* Valgrind takes a queued fault for one in its own code. */
static void resend(int signal, const siginfo_t *info) {
    long pid = sys(getpid), tid = sys(gettid);
    if ((valgrind_is_running() || sys(rt_tgsigqueueinfo, pid, tid, signal, info) < 0) &&
        sys(tgkill, pid, tid, signal) < 0)
        sys(kill, pid, signal);
}

void fatal_on_return(int signal, const siginfo_t *info, ucontext_t *context) {
    uint64_t all = UINT64_MAX, all_others = ~signal_bit(signal);
    sys(rt_sigprocmask, SIG_SETMASK, &all, 0, sizeof all);
    fatal_prepare(signal, is_own_fault(signal, info) ? context : NULL);
    resend(signal, info);
    memcpy(&context->uc_sigmask, &all_others, sizeof all_others);
}

static bool is_in_abort(uintptr_t word) {
    uintptr_t address = arch_without_signature(word);
    return address > abort_start && address <= abort_start + abort_size;
}

/* Looks on the stack for a return address into abort(). A stale one can only come from an earlier
 * abort, so the position found the first time is remembered, and only that word is checked
 * later. */
bool fatal_is_in_abort(const ucontext_t *context) {
    static int place = -1;
    const uintptr_t *word = (const uintptr_t *)arch_context_sp(context);
    if (!ssrt_readable((uintptr_t)word) || !ssrt_readable((uintptr_t)(word + ABORT_REACH)))
        return false;
    for (int i = ABORT_REACH - 1; i >= 0 && __atomic_load_n(&place, __ATOMIC_RELAXED) < 0; i--)
        if (is_in_abort(word[i]))
            __atomic_store_n(&place, i, __ATOMIC_RELAXED);
    int known = __atomic_load_n(&place, __ATOMIC_RELAXED);
    return known >= 0 && is_in_abort(word[known]);
}

/* Tests an address by letting the kernel write the signal mask there. The address is below all live
 * data, and the kernel grows the stack if it can. */
static bool is_writable(uintptr_t address) {
    return sys(rt_sigprocmask, SIG_BLOCK, 0, address, sizeof(uint64_t)) != -EFAULT;
}

bool fatal_is_stack_overflow(const ucontext_t *context, uintptr_t top) {
    top -= sizeof(uint64_t);
    return !is_writable(top) || !is_writable(top - altstack_frame_size(context));
}
