#include "analysis/model/usage.h"

#include "format/checksum.h"

/* Adds the interval that began at the reading's point. Only a damaged file's totals go down. */
static void add_interval(const struct usage_reading *reading, struct file_data *data,
                         const struct format_usage *end) {
    if (!selection_holds(&data->selection, &data->timeline, reading->point))
        return;
    struct usage *usage = &data->usage;
#define GROWTH(name) (end->name > reading->totals.name ? end->name - reading->totals.name : 0)
#define X(name, heading) usage->name = (int64_t)((uint64_t)usage->name + GROWTH(name));
    X(user_us, )
    X(system_us, )
    X(overhead_ns, )
    PROCESS_COUNTERS(X)
    usage->known = true;
    usage->measured |= end->measured;
    if (end->max_rss_kib > usage->max_rss_kib)
        usage->max_rss_kib = end->max_rss_kib;
    struct times *times = &data->intervals.items[reading->point];
    times->cpu_seconds += ((double)GROWTH(user_us) + (double)GROWTH(system_us)) / 1e6;
    times->core_wait_seconds += (double)GROWTH(core_wait_ns) / 1e9;
    times->system_seconds += (double)GROWTH(system_us) / 1e6;
    times->overhead_seconds += (double)GROWTH(overhead_ns) / 1e9;
}

void usage_add_point(struct usage_reading *reading, struct file_data *data,
                     const struct format_caliper_record *caliper) {
    size_t index = timeline_index(&data->timeline, caliper->number);
    if (data->timeline.points.items[index].number != caliper->number)
        return;
#define COPY(name) .name = caliper->name,
    struct format_usage totals = {FORMAT_USAGE_FIELDS(COPY)};
    if (index == reading->point + 1)
        add_interval(reading, data, &totals);
    data->usage.measured |= totals.measured;
    *reading = (struct usage_reading){totals, index};
}

void usage_add_live(struct usage_reading *reading, struct file_data *data, const void *payload,
                    size_t size) {
    struct format_live_usage live, newest = {0};
    for (size_t i = 0; i < 2 && size >= 2 * sizeof live; i++) {
        memcpy(&live, (const char *)payload + i * sizeof live, sizeof live);
        if (live.sequence > newest.sequence && live.checksum == format_live_usage_checksum(&live))
            newest = live;
    }
    if (newest.sequence && reading->point + 1 == data->timeline.intervals &&
        newest.point >= data->timeline.points.items[reading->point].number) {
        add_interval(reading, data, &newest.usage);
        reading->point++;
    }
}

bool usage_has_affinity(const struct file_data *data, const struct format_affinity_record *record) {
    size_t interval = timeline_interval(&data->timeline, record->interval);
    while (interval < data->selection.last &&
           !selection_holds(&data->selection, &data->timeline, interval))
        interval++;
    return interval < data->selection.last;
}
