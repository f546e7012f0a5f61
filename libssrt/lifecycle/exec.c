/* Handles exec. Before an exec it records the end of this program, and it undoes that
 * if the exec fails. */
#include "libssrt/base/origin.h"
#include "libssrt/base/process.h"
#include "libssrt/control/modules.h"
#include "libssrt/control/termination.h"
#include "libssrt/lifecycle/hooks.h"
#include "libssrt/sdk/text.h"
#include "libssrt/signals/overflow.h"
#include "libssrt/signals/relay.h"
#include "libssrt/signals/rings.h"
#include "libssrt/signals/timer.h"
#include "libssrt/store/disk.h"
#include "libssrt/store/file.h"

/* The environment is copied on the stack, so a larger one is not copied. */
enum { COPIED_VARIABLES_MAX = 1024 };

static size_t count_variables(char *const *environment) {
    size_t count = 0;
    while (environment[count])
        count++;
    return count;
}

/* Execs, and asks the next program to remove this process's file. Only that program knows that the
 * exec succeeded. */
static int exec_passing_on_removal(int (*exec)(void *, char *const *), void *call,
                                   char *const *environment) {
    size_t count = environment ? count_variables(environment) : 0;
    if (!count || count > COPIED_VARIABLES_MAX)
        return exec(call, environment);
    char *copy[count + 1];
    origin_pass_on_removal(environment, copy, text_base_name(disk_path()));
    return exec(call, copy);
}

int ssrt_exec(int (*exec)(void *, char *const *), void *call, char *const *environment) {
    bool own = process_is_own();
    if (own)
        termination_expect(FORMAT_ENDING_EXEC, 0);
    /* Stop the perf events. Their signal, unlike a timer's, would stay pending across the exec
     * and kill the next program. */
    struct thread *thread = own ? thread_self() : NULL;
    if (thread) {
        overflow_stop(thread);
        rings_close(thread);
    }
    modules_call(exec, false);
    relay_before_exec();
    int result = own && file_state() == FILE_OPEN && termination_is_brief_child()
                     ? exec_passing_on_removal(exec, call, environment)
                     : exec(call, environment);
    relay_after_failed_exec();
    modules_call(exec, true);
    if (own)
        termination_cancel();
    if (thread)
        timer_restart_counter(thread);
    return result;
}
