#include "libssrt/control/state.h"

#include "libssrt/base/process.h"
#include "libssrt/base/settings.h"
#include "libssrt/control/modules.h"
#include "libssrt/control/usage.h"
#include "libssrt/store/file.h"
#include "libssrt/store/identity.h"
#include "libssrt/store/log.h"

static enum state state;
static uint64_t epochs;

enum state state_current(void) {
    return process->pid ? __atomic_load_n(&state, __ATOMIC_RELAXED) : STATE_OVER;
}

enum state state_last_set(void) {
    return state;
}

bool state_is_over(void) {
    return state_current() == STATE_OVER;
}

bool state_is_deferred(void) {
    return state_current() == STATE_DEFERRED;
}

bool state_is_recording(void) {
    return state_current() == STATE_RECORDING && file_state() <= FILE_OPEN;
}

bool state_awaits_mpi(void) {
    for (int module = 0; module < MODULE_COUNT; module++)
        if (module != MODULE_MPI && modules[module])
            return false;
    return !(file_status.flags & FORMAT_STATUS_MPI_STARTED);
}

void state_new_epoch(void) {
    ssrt_lock();
    __atomic_store_n(&process->live.epoch, state_is_recording() ? ++epochs : 0, __ATOMIC_RELEASE);
    ssrt_unlock();
}

void state_set(enum state new_state) {
    __atomic_store_n(&state, new_state, __ATOMIC_RELAXED);
    state_new_epoch();
}

void state_need_file(void) {
    if (file_state() != FILE_POSTPONED)
        return;
    ssrt_lock();
    if (file_state() == FILE_POSTPONED && state_current() > STATE_DEFERRED) {
        const struct settings *settings = &experiment_settings;
        file_create(settings->output_directory, identity_file_name(settings, file_status.rank),
                    identity_record(settings));
        log_process_open();
        usage_publish(0);
        file_sync();
    }
    ssrt_unlock();
}
