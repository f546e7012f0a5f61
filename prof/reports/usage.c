/* Each process's resource usage between the selected caliper points. */
#include "prof/reports/reports.h"

#include <math.h>

struct usage_row {
    struct row_keys keys;
    const char *file;
    double seconds, user_seconds, system_seconds;
    int64_t max_rss_bytes;
#define MEMBER(name, heading) int64_t name;
    PROCESS_COUNTERS(MEMBER)
    double core_wait_seconds;
    const char *cpus;
};

// clang-format off
#define COUNTER_COLUMN(name, heading) , COLUMN(usage_row, name, NUMBER, FIRST)
static const struct shape shape = SHAPE(usage_row,
    COLUMN(usage_row, file, TEXT, KEY),
    COLUMN(usage_row, seconds, SECONDS, FIRST),
    COLUMN(usage_row, user_seconds, SECONDS, FIRST),
    COLUMN(usage_row, system_seconds, SECONDS, FIRST),
    COLUMN(usage_row, max_rss_bytes, NUMBER, FIRST)
    PROCESS_COUNTERS(COUNTER_COLUMN),
    COLUMN(usage_row, core_wait_seconds, SECONDS, FIRST),
    COLUMN(usage_row, cpus, TEXT, FIRST));

#define COUNTER_FIELD(name, heading) , {heading, .column = #name}
static const struct list list = {.title = "Resource usage", .unabridged = true,
    .fields = {{"<process", .column = "process"},
               {"real.secs", "seconds", .digits = 3},
               {"user.secs", "user_seconds", .digits = 3},
               {"sys.secs", "system_seconds", .digits = 3},
               {"max.rss", "max_rss_bytes", .format = FIELD_BYTES}
               PROCESS_COUNTERS(COUNTER_FIELD),
               {"core.wait", "core_wait_seconds", .digits = 3},
               {"<cpus", .column = "cpus"}}};
// clang-format on

/* Only a damaged file gives a negative difference. */
static int64_t amount(const struct usage *usage, int64_t difference) {
    return !usage->known ? -1 : difference > 0 ? difference : 0;
}

static double seconds(const struct usage *usage, int64_t microseconds) {
    return usage->known ? (double)amount(usage, microseconds) / 1e6 : NAN;
}

static struct table usage_table(const struct profile *profile) {
    struct table table = table_make(&shape, "file process");
    array_each (process, &profile->processes) {
        const struct usage *usage = &(*process)->usage;
#define COUNTER(name, heading) , amount(usage, usage->name)
        table_add(&table, &(struct usage_row){{.process = *process},
                                              (*process)->file,
                                              (*process)->times.seconds,
                                              seconds(usage, usage->user_us),
                                              seconds(usage, usage->system_us),
                                              amount(usage, (int64_t)(usage->max_rss_kib * 1024))
                                                  PROCESS_COUNTERS(COUNTER),
                                              process_core_wait(*process),
                                              (*process)->cpu_list});
    }
    return table;
}

void usage_text(const struct report *report, FILE *out) {
    struct table table = usage_table(report->profile);
    listing_print(listing_of(&report->view, &list, &table), NULL, out);
    table_free(&table);
    bool partial = false;
    array_each (process, &report->profile->processes)
        partial |= !(*process)->usage.measured && ((*process)->ending == ENDING_RUNNING ||
                                                   (*process)->ending == ENDING_UNFINISHED);
    if (partial)
        show_prose(out,
                   "For a process that has no end, usage is known up to its last caliper point.");
}

void usage_json(const struct report *report, struct json *json) {
    struct table table = usage_table(report->profile);
    listing_json(listing_of(&report->view, &list, &table), "usage", json);
    table_free(&table);
}

void usage_csv(const struct report *report, FILE *out) {
    struct table table = usage_table(report->profile);
    listing_csv(listing_of(&report->view, &list, &table), true, out);
    table_free(&table);
}
