#include "libssrt/control/termination.h"

#include "libssrt/base/clock.h"
#include "libssrt/base/message.h"
#include "libssrt/base/origin.h"
#include "libssrt/base/process.h"
#include "libssrt/base/settings.h"
#include "libssrt/control/caliper.h"
#include "libssrt/control/escapes.h"
#include "libssrt/control/experiment.h"
#include "libssrt/control/modules.h"
#include "libssrt/control/periodic.h"
#include "libssrt/control/recorders.h"
#include "libssrt/control/state.h"
#include "libssrt/store/disk.h"
#include "libssrt/store/file.h"
#include "libssrt/store/identity.h"
#include "libssrt/store/log.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

enum { BRIEF_CPU_NS = 100 * NS_PER_MS, VALGRIND_SLOWDOWN = 20 };

static long first_child_faults;
static bool is_final; /* false if the recorded end is only expected */

static long child_faults(void) {
    struct rusage usage = {0};
    sys(getrusage, RUSAGE_CHILDREN, &usage);
    return usage.ru_minflt;
}

void termination_start(void) {
    first_child_faults = child_faults();
    is_final = false;
}

static bool has_had_children(void) {
    siginfo_t info;
    return child_faults() != first_child_faults ||
           sys(waitid, P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != -ECHILD;
}

static bool is_first_process(void) {
    return origin_kind() == ORIGIN_MAIN || origin_kind() == ORIGIN_EXEC;
}

bool termination_is_brief_child(void) {
    return origin_kind() == ORIGIN_FORK && !experiment_settings.trace_fork_to_exec &&
           !experiment_has_user_points() && !(file_status.flags & FORMAT_STATUS_MPI_STARTED) &&
           clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) <
               (uint64_t)BRIEF_CPU_NS * (modules[MODULE_IDEAL] ? VALGRIND_SLOWDOWN : 1);
}

/* Decides whether a process that never started MPI keeps its file in an MPI-only experiment, and
 * warns the user. A launcher or a descendant keeps none. The program itself keeps its file, so that
 * prof can say why it is empty. So does a process that started an unmeasured program, if the run
 * has no other file. */
static bool keeps_file_without_mpi(bool escaped) {
    if (escaped && !disk_has_newer(experiment_settings.output_directory, experiment_settings.type,
                                   clock_origin.realtime_ns)) {
        message(MESSAGE_WARNING, "no measured process started MPI, but ", identity_program(),
                " started a program that was not measured. prof says which, and why.");
        return true;
    }
    if (!is_first_process())
        return false;
    bool launched = has_had_children();
    if (!launched || !disk_has_newer(experiment_settings.output_directory, experiment_settings.type,
                                     clock_origin.realtime_ns))
        message(MESSAGE_WARNING, identity_program(), launched ? " and its children" : "",
                " never started MPI, so the ", experiment_settings.type,
                " experiment recorded nothing. For CPU time, try ssrun -usertime.",
                launched ? " For ranks on other hosts, put ssrun after mpirun." : "");
    return !launched;
}

static void decide_on_file(enum format_ending ending) {
    bool escaped = escapes_record();
    if (ending == FORMAT_ENDING_EXEC) {
        if (!state_awaits_mpi() && !termination_is_brief_child())
            state_need_file();
    } else if (state_awaits_mpi() && !keeps_file_without_mpi(escaped)) {
        file_remove();
    } else {
        state_need_file();
    }
}

static void record_last_point(enum format_ending ending, int detail) {
    static const enum format_caliper_kind kinds[] = {
        [FORMAT_ENDING_EXIT] = FORMAT_CALIPER_EXIT,
        [FORMAT_ENDING_SIGNAL] = FORMAT_CALIPER_SIGNAL,
        [FORMAT_ENDING_EXEC] = FORMAT_CALIPER_EXEC,
        [FORMAT_ENDING_SHUTDOWN] = FORMAT_CALIPER_EXIT,
    };
    struct format_anchor now = clock_now();
    periodic_record_points(&now);
    modules_call(boundary, &now);
    caliper_record(kinds[ending], detail, format_text_of(NULL), &now);
    file_heartbeat(&now);
    file_status.ending = ending;
    file_status.ending_detail = (uint32_t)detail;
    file_publish_status();
}

/* Whether a new end replaces the one already recorded. An exec may still fail, and a signal may
 * still interrupt an exit. Any other end stands: the signals that follow MPI_Abort, for example,
 * are caused by the abort. */
static bool replaces_ending(enum format_ending ending) {
    return file_status.ending == FORMAT_ENDING_NONE || file_status.ending == FORMAT_ENDING_EXEC ||
           (file_status.ending == FORMAT_ENDING_EXIT && is_final && ending == FORMAT_ENDING_SIGNAL);
}

static void end(enum format_ending ending, int detail, bool final) {
    if (state_is_over())
        return;
    ssrt_lock();
    if (state_is_deferred()) {
        if (final && is_first_process() && !has_had_children())
            message(MESSAGE_WARNING, "the deferred experiment was never started, so there is no "
                                     "file. Call ssrt_experiment_init, or send the init signal.");
    } else if (!state_is_over()) {
        if (replaces_ending(ending)) {
            record_last_point(ending, detail);
            decide_on_file(ending);
            is_final = final;
        }
        if (final)
            recorders_flush(ssrt_self);
        recorders_seal();
        log_process_seal();
        file_prepare_for_exit();
    }
    ssrt_unlock();
}

void termination_record(enum format_ending ending, int detail) {
    end(ending, detail, true);
    /* Another thread has received a fatal signal, which without the runtime would have killed this
     * thread by now. Wait, so that the signal ends the process and not this exit. */
    if (ending == FORMAT_ENDING_EXIT && file_status.ending == FORMAT_ENDING_SIGNAL)
        sys(nanosleep, &(struct timespec){.tv_sec = 1});
}

void termination_expect(enum format_ending ending, int detail) {
    end(ending, detail, false);
}

void termination_cancel(void) {
    if (state_is_over())
        return;
    ssrt_lock();
    if (!state_is_over() && !is_final) {
        file_status.ending = FORMAT_ENDING_NONE;
        file_status.ending_detail = 0;
        file_publish_status();
        caliper_open_interval();
        state_new_epoch();
        file_sync();
    }
    ssrt_unlock();
}

void termination_shutdown(void) {
    if (state_is_over())
        return;
    ssrt_lock();
    end(FORMAT_ENDING_SHUTDOWN, 0, false);
    experiment_finish();
    ssrt_unlock();
}
