#include "libssrt/control/caliper.h"

#include "libssrt/base/clock.h"
#include "libssrt/base/process.h"
#include "libssrt/control/modules.h"
#include "libssrt/control/state.h"
#include "libssrt/store/file.h"

#include <limits.h>
#include <sys/resource.h>

static int last;
static uint32_t interval;

static uint64_t microseconds(struct timeval time) {
    return (uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_usec;
}

void caliper_start(void) {
    last = -1;
    interval = 0;
    caliper_record(FORMAT_CALIPER_START, 0, format_text_of(NULL), &clock_origin);
}

int caliper_record(enum format_caliper_kind kind, int detail, struct format_text label,
                   const struct format_anchor *at) {
    if (last == INT_MAX)
        return -1;
    process_set_boundary(at->ticks);
    struct rusage usage = {0};
    sys(getrusage, RUSAGE_SELF, &usage);
    __atomic_store_n(&last, last + 1, __ATOMIC_RELAXED);
    struct format_caliper_record record = {
        .number = (uint64_t)last,
        .kind = kind,
        .detail = (uint32_t)detail,
        .label = label,
        .ticks = ssrt_ticks_since_start(at->ticks),
        .monotonic_ns = at->monotonic_ns - clock_origin.monotonic_ns,
        .user_us = microseconds(usage.ru_utime),
        .system_us = microseconds(usage.ru_stime),
        .max_rss_kib = (uint64_t)usage.ru_maxrss,
        .minor_faults = (uint64_t)usage.ru_minflt,
        .major_faults = (uint64_t)usage.ru_majflt,
        .blocks_read = (uint64_t)usage.ru_inblock,
        .blocks_written = (uint64_t)usage.ru_oublock,
        .voluntary_switches = (uint64_t)usage.ru_nvcsw,
        .involuntary_switches = (uint64_t)usage.ru_nivcsw,
    };
    ssrt_record_for_process(FORMAT_RECORD_CALIPER, &record);
    return last;
}

void caliper_open_interval(void) {
    __atomic_store_n(&interval, (uint32_t)last, __ATOMIC_RELAXED);
}

uint32_t caliper_interval(void) {
    return __atomic_load_n(&interval, __ATOMIC_RELAXED);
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
