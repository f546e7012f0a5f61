#include "libssrt/control/series.h"

#include "format/series.h"
#include "libssrt/base/clock.h"
#include "libssrt/base/process.h"
#include "libssrt/sdk/text.h"
#include "libssrt/store/file.h"

#include <string.h>
#include <sys/auxv.h>

/* The kernel gives the resident size only in /proc. Reading it there needs the helper thread, so it
 * is done at most once in a step of the series, and at most once in this time. */
enum { RESIDENT_GAP_NS = 50 * NS_PER_MS };

static struct format_series in_memory;

static struct {
    struct format_series *series;
    bool has_reading;
    uint64_t cpu_us, max_rss_kib;       /* at the last reading */
    uint64_t resident_ns, resident_due; /* when /proc was last read, and the next step's ticks */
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

void series_update(const struct format_usage *usage) {
    bool is_first_in_file = move_to_file();
    struct format_series *series = own.series;
    uint64_t now = ssrt_ticks_since_start(ssrt_ticks()), now_ns = ssrt_monotonic_ns();
    uint64_t cpu_us = usage->user_us + usage->system_us, resident = series->latest.figures.amount;
    /* A new peak is the resident size for free. The first peak may be an earlier program's. */
    if (own.has_reading && usage->max_rss_kib > own.max_rss_kib)
        resident = usage->max_rss_kib * 1024;
    bool is_due = now >= own.resident_due && now_ns >= own.resident_ns + RESIDENT_GAP_NS;
    /* After mq_notify(), the helper thread would take one of the program's descriptors. */
    if ((is_due || is_first_in_file) && !process->awaits_queue) {
        ssrt_in_helper_thread(read_resident, &resident);
        own.resident_ns = now_ns;
        own.resident_due = format_series_after(series, now);
    }
    uint64_t used_us = own.has_reading && cpu_us > own.cpu_us ? cpu_us - own.cpu_us : 0;
    format_series_add(series, series->latest.ticks, now, used_us * NS_PER_US, resident);
    own.has_reading = true;
    own.cpu_us = cpu_us;
    own.max_rss_kib = usage->max_rss_kib;
}
