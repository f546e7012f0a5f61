#include "libssrt/control/recorders.h"

#include "libssrt/base/process.h"
#include "libssrt/base/thread.h"
#include "libssrt/control/caliper.h"
#include "libssrt/control/periodic.h"
#include "libssrt/control/state.h"
#include "libssrt/sdk/module.h"
#include "libssrt/stack/loadmap.h"
#include "libssrt/store/file.h"
#include "libssrt/store/log.h"
#include "libssrt/store/table.h"
#include "libssrt/store/trace.h"

#include <string.h>

bool ssrt_recorder_catch_up(struct ssrt_recorder *recorder, uint64_t now) {
    if (!process_owns(recorder))
        return false;
    if (file_state() == FILE_POSTPONED && state_is_recording())
        state_need_file();
    if (now >= __atomic_load_n(&process->live.due_ticks, __ATOMIC_RELAXED))
        periodic_run_due();
    if (now)
        recorder->due_ticks = __atomic_load_n(&process->live.due_ticks, __ATOMIC_RELAXED);
    /* Writers change the epoch after the interval and the counts that it stands for. So the values
     * read below may be newer than this epoch, which is harmless, but never older. */
    uint64_t epoch = __atomic_load_n(&process->live.epoch, __ATOMIC_ACQUIRE);
    if (!epoch || !ssrt_recorder_follow(recorder))
        return false;
    recorder->epoch = epoch;
    return true;
}

bool ssrt_recorder_follow(struct ssrt_recorder *recorder) {
    if (!process_owns(recorder) || file_state() != FILE_OPEN || state_is_over())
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

void ssrt_state_interval(uint64_t *interval, uint64_t *clears) {
    *interval = caliper_interval();
    *clears = __atomic_load_n(&file_status.clears, __ATOMIC_RELAXED);
}

bool ssrt_record_span(struct ssrt_recorder *recorder, struct format_span_record span) {
    span.thread = recorder->thread;
    span.start = ssrt_ticks_since_start(span.start);
    span.end = ssrt_ticks_since_start(span.end);
    return file_state() == FILE_OPEN && !state_is_over() &&
           ssrt_record(recorder, FORMAT_RECORD_SPAN, &span);
}

void ssrt_record_loss(uint64_t ticks) {
    if (file_state() != FILE_CUT_SHORT || state_is_over())
        return;
    ssrt_lock();
    if (ssrt_ticks_since_start(ticks) < file_status.cut_ticks) {
        file_status.cut_ticks = ssrt_ticks_since_start(ticks);
        file_publish_status();
        file_sync();
    }
    ssrt_unlock();
}

void *ssrt_state_chunk(struct ssrt_recorder *recorder, uint16_t type, size_t size) {
    if (recorder ? !process_owns(recorder) : !process->pid)
        return NULL;
    ssrt_lock();
    state_need_file();
    struct format_chunk *chunk =
        file_chunk(FORMAT_CHUNK_STATE, type, recorder ? recorder->log.stream : 0, size);
    ssrt_unlock();
    return chunk ? chunk + 1 : NULL;
}

void recorders_flush(struct ssrt_recorders *recorders) {
    for (int module = 0; recorders && module < MODULE_COUNT; module++)
        if (recorders->of[module])
            tables_flush(recorders->of[module]);
}

void recorders_seal(void) {
    for (struct thread *thread = all_threads; thread; thread = thread->next)
        for (int module = 0; module < MODULE_COUNT; module++)
            if (thread->recorders.of[module]) {
                log_seal(&thread->recorders.of[module]->log);
                trace_seal(thread->recorders.of[module]);
            }
}

uint64_t recorders_count_events(enum module_id module) {
    uint64_t events = 0;
    for (const struct thread *thread = all_threads; thread; thread = thread->next)
        if (thread->recorders.of[module])
            events += __atomic_load_n(&thread->recorders.of[module]->events, __ATOMIC_RELAXED);
    return events;
}
