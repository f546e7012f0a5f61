#include "libssrt/control/usage.h"

#include "format/checksum.h"
#include "libssrt/base/overhead.h"
#include "libssrt/control/series.h"
#include "libssrt/store/file.h"

#include <sys/resource.h>

static struct format_live_usage *copies;
static uint64_t sequence;

static uint64_t microseconds(struct timeval time) {
    return (uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_usec;
}

void usage_start(void) {
    copies = NULL;
    cores_start();
    series_start();
}

struct format_usage usage_read(enum cores_occasion occasion, uint32_t interval) {
    struct rusage used = {0};
    sys(getrusage, RUSAGE_SELF, &used);
    struct format_usage usage = {
        .user_us = microseconds(used.ru_utime),
        .system_us = microseconds(used.ru_stime),
        .max_rss_kib = (uint64_t)used.ru_maxrss,
        .minor_faults = (uint64_t)used.ru_minflt,
        .major_faults = (uint64_t)used.ru_majflt,
        .blocks_read = (uint64_t)used.ru_inblock,
        .blocks_written = (uint64_t)used.ru_oublock,
        .voluntary_switches = (uint64_t)used.ru_nvcsw,
        .involuntary_switches = (uint64_t)used.ru_nivcsw,
        .measured = FORMAT_MEASURED_OVERHEAD,
        .overhead_ns = overhead_total_ns(),
    };
    series_update(&usage);
    cores_update(&usage, occasion, interval);
    return usage;
}

void usage_publish(uint32_t point) {
    if (!copies) {
        struct format_chunk *chunk =
            file_chunk(FORMAT_CHUNK_STATE, FORMAT_STATE_USAGE, 0, 2 * sizeof *copies);
        if (!chunk)
            return;
        copies = (struct format_live_usage *)(chunk + 1);
    }
    struct format_live_usage live = {++sequence, usage_read(CORES_TICK, point), point, 0};
    live.checksum = format_live_usage_checksum(&live);
    copies[sequence & 1] = live;
}
