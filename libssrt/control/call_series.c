/* Keeps each recorder's series of calls; see sdk/series.h. */
#include "libssrt/base/clock.h"
#include "libssrt/base/process.h"
#include "libssrt/control/state.h"
#include "libssrt/sdk/series.h"
#include "libssrt/store/file.h"

/* Returns NULL if the recorder is a parent's, or if there is no file or no room in it. */
static struct format_series *series_of(struct ssrt_recorder *recorder,
                                       enum format_series_type type) {
    if (!process_owns(recorder) || state_is_over())
        return NULL;
    if (!recorder->series && file_state() == FILE_OPEN) {
        ssrt_lock();
        if (!recorder->series) /* a signal handler may have come first */
            recorder->series = ssrt_state_chunk(recorder, (uint16_t)type, sizeof *recorder->series);
        ssrt_unlock();
    }
    return recorder->series;
}

void ssrt_series_add(struct ssrt_recorder *recorder, enum format_series_type type,
                     const struct ssrt_series_calls *calls) {
    struct format_series *series = series_of(recorder, type);
    if (!series)
        return;
    uint64_t end = ssrt_ticks_since_start(calls->end);
    struct format_series_figures *totals = &series->latest.figures;
    totals->time += calls->earlier_ticks;
    totals->amount += calls->earlier_count;
    format_series_add(series, ssrt_ticks_since_start(calls->start), end, calls->ticks,
                      totals->amount + calls->count);
    uint64_t next_step = clock_origin.ticks + format_series_after(series, end);
    if (next_step < recorder->due_ticks)
        recorder->due_ticks = next_step;
}

void ssrt_series_under_way(struct ssrt_recorder *recorder, enum format_series_type type,
                           uint64_t start) {
    struct format_series *series = start || recorder->series ? series_of(recorder, type) : NULL;
    if (series)
        series->call_ticks = ssrt_ticks_since_start(start);
}
