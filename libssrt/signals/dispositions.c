/* Handles the program's calls that read or set a signal's action, so that the program sees its own
 * actions and never the relay. */
#include "libssrt/base/process.h"
#include "libssrt/signals/hooks.h"
#include "libssrt/signals/relay.h"

#include <string.h>

static struct arch_action action_of(sighandler_t handler, unsigned long flags, uint64_t mask) {
    return arch_action_of((signal_handler *)(uintptr_t)handler, flags,
                          mask & ~(signal_bit(SIGKILL) | signal_bit(SIGSTOP)));
}

/* Whether the action that the kernel reported has flags that were added for the relay. They remain
 * even after SA_RESETHAND has removed the relay itself. */
static bool has_our_flags(const struct sigaction *seen, const struct arch_action *wanted) {
    bool was_reset = seen->sa_handler == SIG_DFL && !wanted->handler &&
                     ((unsigned)seen->sa_flags & wanted->flags & SA_RESETHAND);
    return was_reset || relay_is_handler(seen->sa_sigaction);
}

int ssrt_sigaction(ssrt_sigaction_function *real, int signal, const struct sigaction *action,
                   struct sigaction *old) {
    if (!relay_watches(signal))
        return real(signal, action, old);
    struct arch_action before = relay_program_action(signal), after = {0};
    bool bypasses = action && relay_must_stay(signal, action->sa_handler);
    if (bypasses)
        after = action_of(action->sa_handler, (unsigned)action->sa_flags, action->sa_mask.__val[0]);
    int result = real(signal, bypasses ? NULL : action, old);
    if (result == 0 && old && has_our_flags(old, &before)) {
        old->sa_sigaction = before.handler;
        old->sa_flags = (int)before.flags;
        old->sa_restorer = before.restorer;
        memcpy(&old->sa_mask, &before.mask, sizeof before.mask);
    }
    if (bypasses)
        relay_set_program_action(signal, after);
    else if (action && process_is_own())
        relay_update(signal);
    return result;
}

static sighandler_t set_without_libc(enum ssrt_signal_style style, int signal, sighandler_t handler,
                                     sighandler_t before) {
    static const unsigned long flags[] = {
        [SSRT_SIGNAL_BSD] = SA_RESTART,
        [SSRT_SIGNAL_SYSV] = SA_RESETHAND | SA_NODEFER,
        [SSRT_SIGNAL_SIGSET] = 0,
    };
    uint64_t itself = signal_bit(signal);
    relay_set_program_action(
        signal, action_of(handler, flags[style], style == SSRT_SIGNAL_BSD ? itself : 0));
    bool was_held = style == SSRT_SIGNAL_SIGSET && signal_mask_change(SIG_UNBLOCK, itself) & itself;
    return was_held ? SIG_HOLD : before;
}

sighandler_t ssrt_signal(sighandler_t (*real)(int, sighandler_t), enum ssrt_signal_style style,
                         int signal, sighandler_t handler) {
    if (!relay_watches(signal))
        return real(signal, handler);
    sighandler_t before = (sighandler_t)(uintptr_t)relay_program_action(signal).handler;
    if (handler != SIG_ERR && handler != SIG_HOLD && relay_must_stay(signal, handler))
        return set_without_libc(style, signal, handler, before);
    sighandler_t old = real(signal, handler);
    if (process_is_own())
        relay_update(signal);
    return relay_is_handler((signal_handler *)(uintptr_t)old) ? before : old;
}

int ssrt_siginterrupt(int (*real)(int, int), int signal, int interrupts) {
    int result = real(signal, interrupts);
    if (result != 0 || !relay_watches(signal) || !process_is_own())
        return result;
    ssrt_lock();
    struct arch_action action = relay_program_action(signal);
    action.flags &= ~(unsigned long)SA_RESTART;
    action.flags |= interrupts ? 0 : SA_RESTART;
    relay_set_program_action(signal, action);
    ssrt_unlock();
    return result;
}
