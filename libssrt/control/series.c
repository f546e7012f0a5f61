#include "libssrt/control/series.h"

#include "format/series.h"
#include "libssrt/base/clock.h"
#include "libssrt/base/process.h"
#include "libssrt/sdk/text.h"
#include "libssrt/store/file.h"

#include <string.h>
#include <sys/auxv.h>

/* The kernel gives the resident size only in /proc, and reading it there needs the helper thread.
 * So readings are at least this time apart, and at least this fraction of the process's age. */
enum { RESIDENT_GAP_NS = 50 * NS_PER_MS, RESIDENT_GAP_ONE_IN = 64 };

/* Memory grows by page faults, and giving much of it back takes system time. After less than these
 * amounts of both, the gap is QUIET_FACTOR times longer. So it is after so many readings in a row
 * that found the size within 1% of the last, although there was more. */
enum { FEW_FAULTS = 64, LITTLE_SYSTEM_US = 2000, QUIET_FACTOR = 4, FALSE_ALARMS = 3 };

static struct format_series in_memory;

static struct {
    struct format_series *series;
    bool has_reading;
    uint64_t cpu_us, max_rss_kib;            /* at the last reading */
    uint64_t resident_ns, faults, system_us; /* when /proc was last read */
    unsigned false_alarms;
} own;

void series_start(void) {
    own = (__typeof__(own)){.series = &in_memory, .resident_ns = clock_origin.monotonic_ns};
    in_memory.doublings = 0;
    in_memory.latest = (struct format_series_reading){0};
}

static void read_resident(void *bytes) {
    char content[160];
    process_read_file("/proc/thread-self/statm", content, sizeof content);
    const char *second = strchr(content, ' ');
    if (second && text_number(second + 1))
        *(uint64_t *)bytes = text_number(second + 1) * getauxval(AT_PAGESZ);
}

/* Returns whether the series has just moved into the file. */
static bool move_to_file(void) {
    struct format_chunk *chunk = NULL;
    if (own.series == &in_memory)
        chunk = file_chunk(FORMAT_CHUNK_STATE, FORMAT_STATE_PROCESS_SERIES, 0, sizeof in_memory);
    if (chunk)
        own.series = memcpy(chunk + 1, &in_memory, sizeof in_memory);
    return chunk;
}

/* Replaces `resident` with the size from /proc, if that is due or `is_forced`. */
static void update_resident(const struct format_usage *usage, bool is_forced, uint64_t *resident) {
    uint64_t now_ns = ssrt_monotonic_ns(), faults = usage->minor_faults + usage->major_faults;
    uint64_t gap_ns = (now_ns - clock_origin.monotonic_ns) / RESIDENT_GAP_ONE_IN;
    gap_ns = gap_ns > RESIDENT_GAP_NS ? gap_ns : RESIDENT_GAP_NS;
    bool is_quiet =
        faults < own.faults + FEW_FAULTS && usage->system_us < own.system_us + LITTLE_SYSTEM_US;
    if (is_quiet || own.false_alarms >= FALSE_ALARMS)
        gap_ns *= QUIET_FACTOR;
    /* After mq_notify(), the helper thread would take one of the program's descriptors. */
    if ((!is_forced && now_ns < own.resident_ns + gap_ns) || process->awaits_queue)
        return;
    uint64_t before = *resident;
    ssrt_in_helper_thread(read_resident, resident);
    bool is_same = (*resident > before ? *resident - before : before - *resident) < before / 100;
    own.false_alarms = is_same && !is_quiet ? own.false_alarms + 1 : 0;
    own.resident_ns = now_ns;
    own.faults = faults;
    own.system_us = usage->system_us;
}

void series_update(const struct format_usage *usage) {
    bool is_first_in_file = move_to_file();
    struct format_series *series = own.series;
    uint64_t now = ssrt_ticks_since_start(ssrt_ticks());
    uint64_t cpu_us = usage->user_us + usage->system_us, resident = series->latest.figures.amount;
    /* A new peak is the resident size for free. The first peak may be an earlier program's. */
    if (own.has_reading && usage->max_rss_kib > own.max_rss_kib) {
        resident = usage->max_rss_kib * 1024;
        own.false_alarms = 0;
    }
    update_resident(usage, is_first_in_file, &resident);
    uint64_t used_us = own.has_reading && cpu_us > own.cpu_us ? cpu_us - own.cpu_us : 0;
    format_series_add(series, series->latest.ticks, now, used_us * NS_PER_US, resident);
    own.has_reading = true;
    own.cpu_us = cpu_us;
    own.max_rss_kib = usage->max_rss_kib;
}
