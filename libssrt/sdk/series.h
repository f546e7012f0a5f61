/* Records when a thread's calls took their time, for prof -series. Times are as ssrt_ticks() gives
 * them. Async-signal-safe. */
#ifndef LIBSSRT_SDK_SERIES_H
#define LIBSSRT_SDK_SERIES_H

#include "format/series.h"
#include "libssrt/sdk/recorder.h"

struct ssrt_series_calls {
    uint64_t start, end, ticks, count; /* of the call that has just ended */
    /* The totals of the calls before it that have not been added yet. */
    uint64_t earlier_ticks, earlier_count;
};

/* Adds calls to the recorder's series. A module need not do so for every call, but only for one
 * that finds ssrt_is_up_to_date() false, and after its ssrt_ready(). The calls in between all end
 * within one step of the series. */
SSRT_PRIVATE void ssrt_series_add(struct ssrt_recorder *recorder, enum format_series_type type,
                                  const struct ssrt_series_calls *calls);

/* Notes that a call began at `start`, in case it never returns; or with 0, that it has returned. */
SSRT_PRIVATE void ssrt_series_under_way(struct ssrt_recorder *recorder,
                                        enum format_series_type type, uint64_t start);

#endif
