#include "libssrt/experiment.h"

#include "libssrt/caliper.h"
#include "libssrt/clock.h"
#include "libssrt/file.h"
#include "libssrt/identity.h"
#include "libssrt/lineage.h"
#include "libssrt/log.h"
#include "libssrt/modules.h"
#include "libssrt/process.h"
#include "libssrt/pulse.h"
#include "libssrt/thread.h"

#include <string.h>

struct settings experiment_settings;

static enum state { OVER, DEFERRED, SUSPENDED, RECORDING } state;
static uint64_t epochs, events_at_clear[MODULE_COUNT];
static bool has_user_points;

static enum state current_state(void) {
    return process->pid ? __atomic_load_n(&state, __ATOMIC_RELAXED) : OVER;
}

bool experiment_is_over(void) {
    return current_state() == OVER;
}

bool experiment_is_deferred(void) {
    return current_state() == DEFERRED;
}

bool experiment_is_recording(void) {
    return current_state() == RECORDING && file_state() <= FILE_OPEN;
}

bool experiment_awaits_mpi(void) {
    for (int module = 0; module < MODULE_COUNT; module++)
        if (module != MODULE_MPI && modules[module])
            return false;
    return !(file_status.flags & FORMAT_STATUS_MPI_STARTED);
}

void experiment_new_epoch(void) {
    ssrt_lock();
    __atomic_store_n(&process->live.epoch, experiment_is_recording() ? ++epochs : 0,
                     __ATOMIC_RELEASE);
    ssrt_unlock();
}

static void set_state(enum state new_state) {
    __atomic_store_n(&state, new_state, __ATOMIC_RELAXED);
    experiment_new_epoch();
}

static void record_control(enum format_control_kind kind, uint64_t ticks) {
    ssrt_record_for_process(FORMAT_RECORD_CONTROL,
                            &(struct format_control_record){kind, ssrt_ticks_since_start(ticks)});
}

void experiment_need_file(void) {
    if (file_state() != FILE_PUT_OFF)
        return;
    ssrt_lock();
    if (file_state() == FILE_PUT_OFF && current_state() > DEFERRED) {
        const struct settings *settings = &experiment_settings;
        file_create(settings->output_directory, identity_file_name(settings, file_status.rank),
                    identity_record(settings));
        log_process_open();
        file_sync();
    }
    ssrt_unlock();
}

void experiment_begin(void) {
    ssrt_lock();
    bool forked = state != OVER;
    has_user_points = false;
    memset(events_at_clear, 0, sizeof events_at_clear);
    set_state(forked ? state : experiment_settings.deferred ? DEFERRED : RECORDING);
    caliper_start();
    pulse_start();
    if (state != RECORDING)
        record_control(FORMAT_CONTROL_SUSPEND, clock_origin.ticks);
    if (!forked && !experiment_awaits_mpi())
        experiment_need_file();
    ssrt_unlock();
}

void experiment_finish(void) {
    ssrt_lock();
    if (state != OVER) {
        set_state(OVER);
        modules_call(stop);
    }
    ssrt_unlock();
}

int experiment_point_at(enum format_caliper_kind kind, struct format_text label,
                        const struct format_anchor *at) {
    bool has_ended = file_status.ending != FORMAT_ENDING_NONE;
    if (current_state() <= DEFERRED || (has_ended && file_status.ending != FORMAT_ENDING_EXEC))
        return -1;
    modules_call(boundary, at);
    int number = caliper_record(kind, 0, label, at);
    caliper_open_interval();
    experiment_new_epoch();
    return number;
}

int experiment_point(enum format_caliper_kind kind, struct format_text label) {
    if (current_state() <= DEFERRED)
        return -1;
    ssrt_lock();
    struct format_anchor now = clock_now();
    pulse_record_points(&now);
    int number = experiment_point_at(kind, label, &now);
    if (kind == FORMAT_CALIPER_USER && number > 0) {
        has_user_points = true;
        if (!experiment_awaits_mpi())
            experiment_need_file();
    }
    ssrt_unlock();
    return number;
}

bool experiment_has_user_points(void) {
    return has_user_points;
}

static void change(enum state from, enum state to) {
    if (current_state() != from)
        return;
    ssrt_lock();
    if (state == from) {
        struct format_anchor now = clock_now();
        pulse_record_points(&now);
        modules_call(boundary, &now);
        record_control(to == RECORDING ? FORMAT_CONTROL_RESTART : FORMAT_CONTROL_SUSPEND,
                       now.ticks);
        set_state(to);
        modules_call(suspend, to != RECORDING);
        if (from == DEFERRED && !experiment_awaits_mpi())
            experiment_need_file();
    }
    ssrt_unlock();
}

void experiment_init(void) {
    change(DEFERRED, RECORDING);
}

void experiment_suspend(bool suspend) {
    change(suspend ? RECORDING : SUSPENDED, suspend ? SUSPENDED : RECORDING);
}

void experiment_clear(void) {
    if (current_state() <= DEFERRED)
        return;
    ssrt_lock();
    struct format_anchor now = clock_now();
    modules_call(boundary, &now);
    record_control(FORMAT_CONTROL_CLEAR, now.ticks);
    __atomic_store_n(&file_status.clears, file_status.clears + 1, __ATOMIC_RELAXED);
    file_publish_status();
    experiment_new_epoch();
    for (int module = 0; module < MODULE_COUNT; module++)
        events_at_clear[module] = threads_count_events((enum module_id)module);
    ssrt_unlock();
}

uint64_t experiment_events(enum module_id module) {
    ssrt_lock();
    uint64_t events = threads_count_events(module) - events_at_clear[module];
    ssrt_unlock();
    return events;
}

void experiment_stop(void) {
    if (experiment_is_over())
        return;
    ssrt_lock();
    if (state != OVER)
        file_remove();
    experiment_finish();
    ssrt_unlock();
}
