/* The process's life: the start of the experiment, fork, exec and exit. */
#include "libssrt/clock.h"
#include "libssrt/disk.h"
#include "libssrt/ending.h"
#include "libssrt/experiment.h"
#include "libssrt/file.h"
#include "libssrt/identity.h"
#include "libssrt/lineage.h"
#include "libssrt/log.h"
#include "libssrt/message.h"
#include "libssrt/modules.h"
#include "libssrt/overflow.h"
#include "libssrt/process.h"
#include "libssrt/signals.h"
#include "libssrt/stack/loadmap.h"
#include "libssrt/text.h"
#include "libssrt/thread.h"
#include "libssrt/timer.h"
#include "settings/launcher.h"
#include "settings/ranks.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

/* A copy of the environment is made on the stack. */
enum { COPIED_VARIABLES_MAX = 1024 };

static int quick_exit_status;

void ssrt_exit(int status) {
    if (process_is_own())
        ending_final(FORMAT_ENDING_EXIT, status & 0xff);
}

void ssrt_quick_exit(int status) {
    quick_exit_status = status;
}

static void on_quick_exit(void) {
    ssrt_exit(quick_exit_status);
}

static void on_normal_exit(int status, void *unused) {
    (void)unused;
    ssrt_exit(status);
}

void ssrt_after_fork(void) {
    if (!clock_origin.monotonic_ns)
        return;
    process_after_fork();
    ssrt_lock();
    file_after_fork();
    log_process_after_fork();
    lineage_after_fork();
    clock_after_fork();
    ending_start();
    if (!lineage_is_followed(&experiment_settings))
        experiment_finish();
    if (experiment_is_over()) {
        file_remove();
    } else {
        loadmap_after_fork();
        experiment_begin();
        modules_call(after_fork);
    }
    threads_after_fork();
    signals_after_fork();
    ssrt_unlock();
}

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
    if (!lineage_is_followed(settings) ||
        (file_status.rank >= 0 && !ranks_contain(settings->ranks, file_status.rank)))
        return false;
    loadmap_start();
    if (!modules_start(settings))
        return false;
    ending_start();
    /* Registered before main, these run after every destructor and handler of the program. */
    on_exit(on_normal_exit, NULL);
    at_quick_exit(on_quick_exit);
    uint64_t timer_bit = signal_bit(TIMER_SIGNAL), pending = 0;
    sys(rt_sigpending, &pending, sizeof pending);
    if (pending & timer_bit) /* from before an exec */
        timer_take_signal();
    sys(rt_sigprocmask, SIG_UNBLOCK, &timer_bit, 0, sizeof timer_bit);
    experiment_begin();
    if (!threads_start())
        ssrt_warn("the program has no thread key left for the runtime: nothing is measured");
    return true;
}

static void start(void) {
    struct settings *settings = &experiment_settings;
    /* A privileged program must not write files where its caller says. */
    if (!has_variables() || getauxval(AT_SECURE) || !process_start())
        return;
    message_start(MESSAGE_FATAL);
    settings_read(settings, environ, lineage_is_inherited() ? NULL : complain);
    if (!settings->type[0])
        return;
    message_start(settings->silent    ? MESSAGE_FATAL
                  : settings->verbose ? MESSAGE_DETAIL
                                      : MESSAGE_WARNING);
    identity_start();
    lineage_start(settings, identity_command());
    if (settings->hang && lineage_origin() == ORIGIN_MAIN)
        stop_for_debugger();
    clock_start();
    pthread_atfork(NULL, NULL, ssrt_after_fork);
    bool measured = start_measuring(settings);
    if (!measured)
        file_remove();
    /* A signal meant for the experiment must not kill a rank that is not measured. */
    signals_start(measured);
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

void ssrt_in_system(bool inside) {
    if (process_is_own())
        lineage_in_system(inside);
}

static size_t count_variables(char *const *environment) {
    size_t count = 0;
    while (environment[count])
        count++;
    return count;
}

/* Only the next program knows that the exec worked, so it is the one to remove the file. */
static int exec_passing_on_removal(int (*exec)(void *, char *const *), void *call,
                                   char *const *environment) {
    size_t count = environment ? count_variables(environment) : 0;
    if (!count || count > COPIED_VARIABLES_MAX)
        return exec(call, environment);
    char *copy[count + 1];
    lineage_pass_on_removal(environment, copy, text_base_name(disk_path()));
    return exec(call, copy);
}

int ssrt_exec(int (*exec)(void *, char *const *), void *call, char *const *environment) {
    bool own = process_is_own();
    if (own)
        ending_expected(FORMAT_ENDING_EXEC, 0);
    /* An overflow's signal, unlike a timer's, would stay pending and kill the next program. */
    struct thread *thread = own ? thread_self() : NULL;
    if (thread)
        overflow_stop(thread);
    modules_call(exec, false);
    signals_before_exec();
    int result = own && file_state() == FILE_OPEN && ending_is_brief_child()
                     ? exec_passing_on_removal(exec, call, environment)
                     : exec(call, environment);
    signals_after_failed_exec();
    modules_call(exec, true);
    if (own)
        ending_take_back();
    if (thread)
        overflow_restart(thread);
    return result;
}

int ssrt_daemon(int (*real)(int, int), int keep_folder, int keep_descriptors) {
    int parent = process_is_own() ? process->pid : 0;
    if (parent)
        ending_expected(FORMAT_ENDING_EXIT, 0);
    int result = real(keep_folder, keep_descriptors);
    if (parent && parent == process->pid)
        ending_take_back();
    return result;
}
