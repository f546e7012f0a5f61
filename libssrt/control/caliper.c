#include "libssrt/control/caliper.h"

#include "libssrt/base/clock.h"
#include "libssrt/base/process.h"
#include "libssrt/control/modules.h"
#include "libssrt/control/state.h"
#include "libssrt/control/usage.h"
#include "libssrt/store/file.h"

#include <limits.h>

static int last;
static uint32_t interval;

void caliper_start(void) {
    last = -1;
    interval = 0;
    usage_start();
    caliper_record(FORMAT_CALIPER_START, 0, format_text_of(NULL), &clock_origin);
}

int caliper_record(enum format_caliper_kind kind, int detail, struct format_text label,
                   const struct format_anchor *at) {
    if (last == INT_MAX)
        return -1;
    process_set_boundary(at->ticks);
    bool ends =
        kind == FORMAT_CALIPER_EXIT || kind == FORMAT_CALIPER_SIGNAL || kind == FORMAT_CALIPER_EXEC;
    struct format_usage usage = usage_read(ends ? CORES_END : CORES_POINT, interval);
    __atomic_store_n(&last, last + 1, __ATOMIC_RELAXED);
    struct format_caliper_record record = {
        .number = (uint64_t)last,
        .kind = kind,
        .detail = (uint32_t)detail,
        .label = label,
        .ticks = ssrt_ticks_since_start(at->ticks),
        .monotonic_ns = at->monotonic_ns - clock_origin.monotonic_ns,
    };
#define COPY(name) record.name = usage.name;
    FORMAT_USAGE_FIELDS(COPY)
    ssrt_record_for_process(FORMAT_RECORD_CALIPER, &record);
    return last;
}

void caliper_open_interval(void) {
    __atomic_store_n(&interval, (uint32_t)last, __ATOMIC_RELEASE);
}

uint32_t caliper_interval(void) {
    return __atomic_load_n(&interval, __ATOMIC_ACQUIRE);
}

int caliper_last(void) {
    return __atomic_load_n(&last, __ATOMIC_RELAXED);
}

int caliper_point_at(enum format_caliper_kind kind, struct format_text label,
                     const struct format_anchor *at) {
    bool has_ended = file_status.ending != FORMAT_ENDING_NONE;
    if (state_current() <= STATE_DEFERRED ||
        (has_ended && file_status.ending != FORMAT_ENDING_EXEC))
        return -1;
    modules_call(boundary, at);
    int number = caliper_record(kind, 0, label, at);
    caliper_open_interval();
    state_new_epoch();
    return number;
}
