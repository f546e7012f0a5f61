#include "libssrt/signals/relay.h"

#include "libssrt/base/process.h"
#include "libssrt/base/settings.h"
#include "libssrt/control/experiment.h"
#include "libssrt/control/modules.h"
#include "libssrt/control/termination.h"
#include "libssrt/signals/altstack.h"
#include "libssrt/signals/fatal.h"
#include "libssrt/signals/hooks.h"
#include "libssrt/signals/overflow.h"
#include "libssrt/signals/timer_signal.h"

#include <string.h>

enum { LAST_SIGNAL = 64, FIRST_LIBC_SIGNAL = 32 };

/* The actions that the program set, for the signals whose kernel action is the relay. They change
 * only under the lock. */
static struct arch_action program_actions[LAST_SIGNAL + 1];

/* Sets of signals. The runtime follows the actions of those in `watched`. Those in `controls`
 * control the experiment, and those in `traps` belong to the fpe module; the relay always catches
 * both. */
static uint64_t watched, controls, traps;
static bool measuring;

static signal_handler relay;

bool relay_is_handler(signal_handler *handler) {
    return handler == relay;
}

static bool is_in(uint64_t set, int signal) {
    return signal >= 1 && signal <= LAST_SIGNAL && (set & signal_bit(signal));
}

/* Returns the action that the kernel should have: the program's own, or the relay. */
static struct arch_action action_for_kernel(int signal) {
    struct arch_action action = program_actions[signal];
    bool is_caught = is_in(controls | traps, signal);
    bool can_kill = measuring && fatal_by_default(signal);
    if (!signal_is_function(action.handler))
        return is_caught || (can_kill && signal_is(action.handler, SIG_DFL))
                   ? arch_action_of(relay, SA_SIGINFO | SA_ONSTACK | SA_RESTART, UINT64_MAX)
                   : action;
    /* These signals can return to their default action without any call that a hook sees. */
    bool resets = (action.flags & SA_RESETHAND) || signal == SIGABRT;
    /* After a stack overflow there is no room for a handler, and the kernel would kill the process
     * before the runtime could record it. */
    bool may_overflow = signal == SIGSEGV;
    bool may_get_our_stack = measuring && (action.flags & SA_ONSTACK);
    if (!is_caught && !may_get_our_stack && !(can_kill && (resets || may_overflow)))
        return action;
    action.handler = relay;
    action.flags |= SA_SIGINFO | (is_caught || may_overflow ? SA_ONSTACK : 0);
    if (is_caught)
        action.flags &= ~(unsigned long)SA_RESETHAND;
    return action;
}

/* Whether SA_RESETHAND has removed the relay. It resets only the handler, and leaves the flags that
 * were added for the relay. */
static bool was_reset(int signal, const struct arch_action *now) {
    struct arch_action reset = action_for_kernel(signal);
    bool was_relayed = relay_is_handler(reset.handler) && (reset.flags & SA_RESETHAND);
    reset.handler = NULL;
    return was_relayed && memcmp(&reset, now, sizeof reset) == 0;
}

/* Go's runtime asks for each thread's alternate stack with a bare system call. It finds ours, takes
 * it for the program's, and aborts if a handler then runs anywhere else. No hook sees that call, so
 * Go is known by the action with which it preempts goroutines. That works for a stripped program,
 * and for a Go library in a C program. */
static bool is_action_of_go(int signal, const struct arch_action *action) {
    const unsigned long flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    uint64_t unblockable = signal_bit(SIGKILL) | signal_bit(SIGSTOP) |
                           signal_bit(FIRST_LIBC_SIGNAL) | signal_bit(TIMER_SIGNAL);
    return signal == SIGURG && signal_is_function(action->handler) &&
           (action->flags & flags) == flags && (action->mask | unblockable) == UINT64_MAX;
}

static void adapt_to_go(void) {
    altstack_share();
    ssrt_note("this process runs Go code. Stacks end at their first Go function, Go's own I/O and "
              "allocations are not seen, and an exit from Go is reported as unfinished");
}

void relay_update(int signal) {
    ssrt_lock();
    struct arch_action now = signal_action(signal);
    for (;;) {
        bool is_reset = was_reset(signal, &now);
        if (is_reset)
            program_actions[signal].handler = NULL;
        else if (!relay_is_handler(now.handler))
            program_actions[signal] = now;
        if (measuring && is_action_of_go(signal, &program_actions[signal]))
            adapt_to_go();
        struct arch_action action = action_for_kernel(signal);
        /* Setting the default action again could discard a pending signal. */
        if (memcmp(&action, &now, sizeof now) == 0 || (is_reset && !action.handler))
            break;
        struct arch_action replaced = signal_swap(signal, &action);
        if (relay_is_handler(replaced.handler) || memcmp(&replaced, &now, sizeof now) == 0)
            break;
        /* Another thread set an action in the meantime. Its action is the newer one, so put it back
         * and start again. */
        signal_swap(signal, &replaced);
        now = replaced;
    }
    ssrt_unlock();
}

static void act_on_control_signal(void *signal) {
    const struct settings *settings = &experiment_settings;
    if (*(int *)signal == settings->caliper_signal)
        experiment_point(FORMAT_CALIPER_USER, format_text_of(NULL));
    else if (*(int *)signal == settings->init_signal)
        experiment_init();
    else
        termination_shutdown();
}

struct trap {
    int signal;
    siginfo_t *info;
    ucontext_t *context;
    bool is_taken;
};

static void call_trap_handler(void *argument) {
    struct trap *trap = argument;
    trap->is_taken = modules[MODULE_FPE]->trap(trap->signal, trap->info, trap->context);
}

/* Offers the signal to the fpe module, and returns whether the module handled it. If it did, all
 * signals stay blocked until the handler returns. */
static bool module_takes(int signal, siginfo_t *info, void *context) {
    struct trap trap = {signal, info, context, false};
    uint64_t mask = signal_mask_change(SIG_SETMASK, UINT64_MAX);
    thread_switch_to_work_stack(call_trap_handler, &trap);
    if (!trap.is_taken) /* restore the mask; a single step may have run with more blocked */
        signal_mask_change(SIG_SETMASK, *signal_mask_in(context) | program_actions[signal].mask |
                                            (mask & signal_bit(signal)));
    return trap.is_taken;
}

/* Whether another handler called the relay for a signal that should not end the process. A library
 * that bypasses the hooks sees the relay as the previous handler, and may chain to it. Such a call
 * triggers the default action only for the signals that ask a process to end. */
static bool is_harmless_chained_call(int signal) {
    const uint64_t terminating = signal_bit(SIGHUP) | signal_bit(SIGINT) | signal_bit(SIGQUIT) |
                                 signal_bit(SIGILL) | signal_bit(SIGABRT) | signal_bit(SIGBUS) |
                                 signal_bit(SIGFPE) | signal_bit(SIGSEGV) | signal_bit(SIGTERM);
    signal_handler *handler = signal_action(signal).handler;
    return !is_in(terminating, signal) && signal_is_function(handler) && !relay_is_handler(handler);
}

static void act_by_default(int signal, siginfo_t *info, void *context) {
    if (is_harmless_chained_call(signal) || overflow_was_dropped(signal, info))
        return;
    if (fatal_by_default(signal))
        fatal_on_return(signal, info, context);
    else if (!is_in(traps, signal) || info->si_code > 0) /* a fault would repeat for ever */
        signal_swap(signal, &(struct arch_action){0});
}

static void call(int signal, siginfo_t *info, void *context, void *function) {
    signal_handler *handler = (signal_handler *)function;
    if (signal != SIGABRT) {
        handler(signal, info, context); /* a tail call, so backtraces show no frame of ours */
        return;
    }
    bool is_in_abort = fatal_is_in_abort(context);
    handler(signal, info, context);
    if (is_in_abort)
        fatal_prepare(signal, context);
}

static void run(int signal, siginfo_t *info, void *context, void *function) {
    if (!context || !altstack_must_disarm(context)) {
        call(signal, info, context, function);
        return;
    }
    altstack_disarm(context);
    call(signal, info, context, function);
    altstack_rearm(context);
}

static void relay(int signal, siginfo_t *info, void *context) {
    if (is_in(traps, signal) && module_takes(signal, info, context))
        return;
    signal_handler *handler = __atomic_load_n(&program_actions[signal].handler, __ATOMIC_RELAXED);
    unsigned long flags = program_actions[signal].flags;
    bool is_control = is_in(controls, signal);
    if (is_control && process_is_own())
        thread_run_on_work_stack(act_on_control_signal, &signal);
    if (!signal_is_function(handler)) {
        bool is_fault = is_in(traps, signal) && info->si_code > 0; /* a fault cannot be ignored */
        if (!is_control && (is_fault || signal_is(handler, SIG_DFL)))
            act_by_default(signal, info, context);
        return;
    }
    if (flags & SA_RESETHAND && is_in(controls | traps, signal))
        __atomic_store_n(&program_actions[signal].handler, NULL, __ATOMIC_RELAXED);
    if (flags & SA_RESETHAND && process_is_own())
        relay_update(signal);
    uintptr_t top =
        arch_is_called_by_kernel(context) ? altstack_place_for(context, flags & SA_ONSTACK) : 0;
    if (!top)
        run(signal, info, context, (void *)handler);
    else if (signal == SIGSEGV && fatal_is_stack_overflow(context, top))
        fatal_on_return(signal, info, context);
    else
        arch_move_handler(signal, info, context, altstack_frame_size(context), top, run,
                          (void *)handler);
}

static void update_all(uint64_t set) {
    for (int signal = 1; signal <= LAST_SIGNAL; signal++)
        if (is_in(set, signal))
            relay_update(signal);
}

void relay_start(bool measured) {
    const struct settings *settings = &experiment_settings;
    const int named[] = {settings->caliper_signal, settings->init_signal,
                         settings->shutdown_signal};
    for (size_t i = 0; i < sizeof named / sizeof *named; i++)
        controls |= named[i] ? signal_bit(named[i]) : 0;
    uint64_t out_of_reach = signal_bit(SIGKILL) | signal_bit(SIGSTOP) |
                            signal_bit(FIRST_LIBC_SIGNAL) | signal_bit(TIMER_SIGNAL);
    if (measured)
        fatal_start();
    ssrt_lock();
    measuring = measured;
    traps = measured && modules[MODULE_FPE] ? signal_bit(SIGFPE) | signal_bit(SIGTRAP) : 0;
    watched = measured ? ~out_of_reach : controls;
    update_all(watched);
    ssrt_unlock();
}

void relay_after_fork(void) {
    if (process->pid == 1) /* no default action kills the first process of a pid namespace */
        update_all(watched);
}

void relay_before_exec(void) {
    for (int signal = 1; signal <= LAST_SIGNAL; signal++)
        if (is_in(controls | traps, signal) &&
            signal_is(program_actions[signal].handler, SIG_IGN) &&
            relay_is_handler(signal_action(signal).handler))
            signal_swap(signal, &program_actions[signal]);
}

void relay_after_failed_exec(void) {
    if (process_is_own())
        update_all(controls | traps);
}

bool relay_watches(int signal) {
    return is_in(watched, signal);
}

struct arch_action relay_program_action(int signal) {
    ssrt_lock();
    struct arch_action action = program_actions[signal];
    ssrt_unlock();
    return action;
}

/* The relay cannot be removed even briefly in two cases: a control signal would kill the process by
 * default, and a floating-point trap may come at any moment. */
bool relay_must_stay(int signal, sighandler_t handler) {
    return (is_in(traps, signal) || (is_in(controls, signal) && handler == SIG_DFL)) &&
           process_is_own();
}

void relay_set_program_action(int signal, struct arch_action action) {
    ssrt_lock();
    program_actions[signal] = action;
    if (is_in(controls | traps, signal)) {
        action = action_for_kernel(signal);
        signal_swap(signal, &action);
    } else {
        relay_update(signal);
    }
    ssrt_unlock();
}

/* Without the runtime, the caller would be dead before kill() returned. With the relay installed,
 * another thread might receive the signal while the caller ran on, so the relay is removed
 * first. */
void ssrt_before_kill(int pid, int signal) {
    if (!is_in(watched & ~(controls | traps), signal) || !process_is_own() ||
        (pid != process->pid && pid != 0 && pid != -sys(getpgid, 0)))
        return;
    if (!is_in(signal_mask_change(SIG_BLOCK, 0), signal) &&
        signal_action(signal).handler == relay &&
        signal_is(relay_program_action(signal).handler, SIG_DFL))
        fatal_prepare(signal, NULL);
}
