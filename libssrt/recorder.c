/* The rare paths of recorder.h. */
#include "libssrt/recorder.h"

#include "libssrt/caliper.h"
#include "libssrt/experiment.h"
#include "libssrt/file.h"
#include "libssrt/process.h"
#include "libssrt/pulse.h"
#include "libssrt/stack/loadmap.h"
#include "libssrt/table.h"

#include <string.h>

SSRT_THREAD_LOCAL unsigned ssrt_thread_in_runtime;

bool ssrt_recorder_catch_up(struct ssrt_recorder *recorder, uint64_t now) {
    if (!process_owns(recorder))
        return false;
    if (file_state() == FILE_PUT_OFF && experiment_is_recording())
        experiment_need_file();
    if (now >= __atomic_load_n(&process->live.due_ticks, __ATOMIC_RELAXED))
        pulse_attend();
    /* The epoch changes after what it stands for, so a value that is too new here is harmless. */
    uint64_t epoch = __atomic_load_n(&process->live.epoch, __ATOMIC_ACQUIRE);
    if (!epoch || !ssrt_recorder_follow(recorder))
        return false;
    recorder->epoch = epoch;
    return true;
}

bool ssrt_recorder_follow(struct ssrt_recorder *recorder) {
    if (!process_owns(recorder) || file_state() != FILE_OPEN || experiment_is_over())
        return false;
    uint32_t interval = caliper_interval();
    uint32_t clears = __atomic_load_n(&file_status.clears, __ATOMIC_RELAXED);
    if ((interval != recorder->interval || clears != recorder->clears) && !tables_flush(recorder))
        return false;
    uint64_t unloads = loadmap_unloads();
    if (unloads != recorder->unloads)
        memset(recorder->sites, 0, sizeof recorder->sites);
    recorder->unloads = unloads;
    recorder->interval = interval;
    recorder->clears = clears;
    return true;
}

bool ssrt_recorder_is_current(const struct ssrt_recorder *recorder) {
    return recorder->interval == caliper_interval() &&
           recorder->clears == __atomic_load_n(&file_status.clears, __ATOMIC_RELAXED);
}

void *ssrt_state_chunk(struct ssrt_recorder *recorder, uint16_t type, size_t size) {
    if (recorder ? !process_owns(recorder) : !process->pid)
        return NULL;
    ssrt_lock();
    experiment_need_file();
    struct format_chunk *chunk =
        file_chunk(FORMAT_CHUNK_STATE, type, recorder ? recorder->log.stream : 0, size);
    ssrt_unlock();
    return chunk ? chunk + 1 : NULL;
}
