/* Starts the experiment when a program is loaded: it reads the settings and sets up each layer. */
#include "libssrt/base/clock.h"
#include "libssrt/base/message.h"
#include "libssrt/base/origin.h"
#include "libssrt/base/overhead.h"
#include "libssrt/base/process.h"
#include "libssrt/base/settings.h"
#include "libssrt/control/escapes.h"
#include "libssrt/control/experiment.h"
#include "libssrt/control/modules.h"
#include "libssrt/control/state.h"
#include "libssrt/control/termination.h"
#include "libssrt/lifecycle/exit.h"
#include "libssrt/lifecycle/hooks.h"
#include "libssrt/lifecycle/threads.h"
#include "libssrt/sdk/text.h"
#include "libssrt/sdk/valgrind.h"
#include "libssrt/signals/relay.h"
#include "libssrt/signals/timer.h"
#include "libssrt/stack/loader.h"
#include "libssrt/stack/loadmap.h"
#include "libssrt/store/file.h"
#include "libssrt/store/identity.h"
#include "settings/launcher.h"
#include "settings/ranks.h"

#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <unistd.h>

static void complain(const char *text) {
    message(MESSAGE_FATAL, text);
}

static bool has_variables(void) {
    for (char **at = environ; *at; at++)
        if (text_starts_with(*at, SETTINGS_PREFIX))
            return true;
    return false;
}

static void stop_for_debugger(void) {
    char pid[24];
    struct text text = TEXT_IN(pid);
    text_add_number(&text, (uint64_t)process->pid, 0);
    message(MESSAGE_FATAL, identity_program(), " is stopped before main. Attach with gdb -p ", pid,
            ", or go on with kill -CONT ", pid);
    sys(kill, process->pid, SIGSTOP);
}

static bool start_measuring(const struct settings *settings) {
    file_status.rank = launcher_rank(environ);
    file_status.ranks = launcher_ranks(environ);
    if (!origin_is_followed(settings) ||
        (file_status.rank >= 0 && !ranks_contain(settings->ranks, file_status.rank)))
        return false;
    /* Such a program, as Go builds them, replaces the thread pointer and the sampling signal. */
    if (!loader_program_needs_libraries()) {
        message(MESSAGE_WARNING, identity_program(),
                " does not use the C library, so it runs "
                "unmeasured. Link a Go program with -ldflags=-linkmode=external.");
        return false;
    }
    loadmap_start(state_new_epoch);
    if (!modules_start(settings))
        return false;
    termination_start();
    escapes_start();
    exit_register_handlers();
    uint64_t timer_bit = signal_bit(TIMER_SIGNAL), pending = 0;
    sys(rt_sigpending, &pending, sizeof pending);
    if (pending & timer_bit) /* left pending by the program that ran before an exec */
        timer_take_signal();
    sys(rt_sigprocmask, SIG_UNBLOCK, &timer_bit, 0, sizeof timer_bit);
    timer_calibrate();
    experiment_begin();
    if (!threads_start())
        ssrt_warn("the program has no thread key left for the runtime: nothing is measured");
    return true;
}

/* Exact counts are taken only inside Valgrind. Its launcher has the same environment as the
 * program, and must leave that as it is. */
static bool is_outside_valgrind(const struct settings *settings) {
    const struct experiment *ideal = settings->experiments[MODULE_IDEAL];
    int rank = launcher_rank(environ);
    if (!ideal || valgrind_is_running() || (rank >= 0 && !ranks_contain(settings->ranks, rank)))
        return false;
    if (!origin_is_inherited())
        message(MESSAGE_FATAL, "the ", ideal->name,
                " experiment runs the program under Valgrind: start it with ssrun -", ideal->name);
    return true;
}

static void start(void) {
    struct settings *settings = &experiment_settings;
    /* AT_SECURE marks a privileged program, which must not write files where its caller says. */
    if (!has_variables() || getauxval(AT_SECURE) || !process_start())
        return;
    struct ssrt_timing timing = overhead_begin();
    message_start(MESSAGE_FATAL);
    settings_read(settings, environ, origin_is_inherited() ? NULL : complain);
    if (!settings->type[0] || is_outside_valgrind(settings))
        return;
    message_start(settings->silent    ? MESSAGE_FATAL
                  : settings->verbose ? MESSAGE_DETAIL
                                      : MESSAGE_WARNING);
    identity_start();
    origin_start(settings, identity_command());
    if (settings->hang && origin_kind() == ORIGIN_MAIN)
        stop_for_debugger();
    clock_start();
    pthread_atfork(NULL, NULL, ssrt_after_fork);
    bool measured = start_measuring(settings);
    if (!measured)
        file_remove();
    /* Even an unmeasured rank catches the control signals, which would otherwise kill it. */
    relay_start(measured);
    overhead_end(timing);
    modules_call(started);
}

void ssrt_start(void) {
    static bool started;
    /* Code in the program's .preinit_array runs before the C library has an environment. */
    if (__atomic_load_n(&started, __ATOMIC_RELAXED) || !environ ||
        __atomic_exchange_n(&started, true, __ATOMIC_RELAXED))
        return;
    int error = errno;
    start();
    errno = error;
}

__attribute__((constructor)) static void on_load(void) {
    ssrt_start();
}
