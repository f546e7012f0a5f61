#include "libssrt/control/experiment.h"

#include "libssrt/base/clock.h"
#include "libssrt/base/process.h"
#include "libssrt/base/settings.h"
#include "libssrt/control/caliper.h"
#include "libssrt/control/modules.h"
#include "libssrt/control/periodic.h"
#include "libssrt/control/recorders.h"
#include "libssrt/control/state.h"
#include "libssrt/store/file.h"

#include <string.h>

static uint64_t events_at_clear[MODULE_COUNT];
static bool has_user_points;

static void record_control(enum format_control_kind kind, uint64_t ticks) {
    process_set_boundary(ticks);
    ssrt_record_for_process(FORMAT_RECORD_CONTROL,
                            &(struct format_control_record){kind, ssrt_ticks_since_start(ticks)});
}

void experiment_begin(void) {
    ssrt_lock();
    bool forked = state_last_set() != STATE_OVER;
    has_user_points = false;
    memset(events_at_clear, 0, sizeof events_at_clear);
    state_set(forked                         ? state_last_set()
              : experiment_settings.deferred ? STATE_DEFERRED
                                             : STATE_RECORDING);
    caliper_start();
    periodic_start();
    if (state_last_set() != STATE_RECORDING)
        record_control(FORMAT_CONTROL_SUSPEND, clock_origin.ticks);
    if (!forked && !state_awaits_mpi())
        state_need_file();
    ssrt_unlock();
}

void experiment_finish(void) {
    ssrt_lock();
    if (state_last_set() != STATE_OVER) {
        state_set(STATE_OVER);
        modules_call(stop);
    }
    ssrt_unlock();
}

int experiment_point(enum format_caliper_kind kind, struct format_text label) {
    if (state_current() <= STATE_DEFERRED)
        return -1;
    ssrt_lock();
    struct format_anchor now = clock_now();
    periodic_record_points(&now);
    int number = caliper_point_at(kind, label, &now);
    if (kind == FORMAT_CALIPER_USER && number > 0) {
        has_user_points = true;
        if (!state_awaits_mpi())
            state_need_file();
    }
    ssrt_unlock();
    return number;
}

bool experiment_has_user_points(void) {
    return has_user_points;
}

static void change(enum state from, enum state to) {
    if (state_current() != from)
        return;
    ssrt_lock();
    if (state_last_set() == from) {
        struct format_anchor now = clock_now();
        periodic_record_points(&now);
        modules_call(boundary, &now);
        record_control(to == STATE_RECORDING ? FORMAT_CONTROL_RESTART : FORMAT_CONTROL_SUSPEND,
                       now.ticks);
        state_set(to);
        modules_call(suspend, to != STATE_RECORDING);
        if (from == STATE_DEFERRED && !state_awaits_mpi())
            state_need_file();
    }
    ssrt_unlock();
}

void experiment_init(void) {
    change(STATE_DEFERRED, STATE_RECORDING);
}

void experiment_suspend(bool suspend) {
    change(suspend ? STATE_RECORDING : STATE_SUSPENDED,
           suspend ? STATE_SUSPENDED : STATE_RECORDING);
}

void experiment_clear(void) {
    if (state_current() <= STATE_DEFERRED)
        return;
    ssrt_lock();
    struct format_anchor now = clock_now();
    modules_call(boundary, &now);
    record_control(FORMAT_CONTROL_CLEAR, now.ticks);
    __atomic_store_n(&file_status.clears, file_status.clears + 1, __ATOMIC_RELAXED);
    file_publish_status();
    state_new_epoch();
    for (int module = 0; module < MODULE_COUNT; module++)
        events_at_clear[module] = recorders_count_events((enum module_id)module);
    ssrt_unlock();
}

uint64_t experiment_events(enum module_id module) {
    ssrt_lock();
    uint64_t events = recorders_count_events(module) - events_at_clear[module];
    ssrt_unlock();
    return events;
}

void experiment_stop(void) {
    if (state_is_over())
        return;
    ssrt_lock();
    if (state_last_set() != STATE_OVER)
        file_remove();
    experiment_finish();
    ssrt_unlock();
}
