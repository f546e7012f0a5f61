/* The omp experiment's descriptor, and the layout of its lists. */
#include "analysis/experiments/omp/omp.h"
#include "analysis/layout/json_cells.h"
#include "settings/experiments.h"

static const char *region_text(const void *item) {
    const struct omp_region_row *row = item;
    return scratch_printf("%s%s", show_site(row->keys.site), row->nested ? ", nested" : "");
}

static const char *lock_text(const void *item) {
    const struct omp_wait_row *row = item;
    bool elsewhere = row->holder && row->holder != row->keys.site;
    return scratch_printf("%s%s%s", show_site(row->keys.site), elsewhere ? ", held from " : "",
                          elsewhere ? show_site(row->holder) : "");
}

enum { REGIONS, BARRIERS, LOCKS, SERIAL, WORK };

// clang-format off
static const struct list lists[] = {
    [REGIONS] = {"regions", "regions", "OpenMP regions, in descending order by elapsed time",
                 "seconds", .amounts = "seconds wait_seconds",
                 .columns = "site * min_work=least_work mean_work max_work=most_work",
                 .fields = {{"secs|%", "seconds", .share = true}, {"calls", .column = "calls"},
                            {"threads", .column = "threads"}, {"wait.secs", .column = "wait_seconds"},
                            {"work.min", .column = "least_work"}, {"mean", .column = "mean_work"},
                            {"max", .column = "most_work"}, {"<region", "site", .text = region_text}}},
    [BARRIERS] = {"waits", "barriers", "Barriers inside regions, in descending order by waiting",
                  "wait_seconds", .needs = "is_barrier", .amounts = "wait_seconds",
                  .fields = {{"wait.secs|%", "wait_seconds", .share = true},
                             {"count", .column = "count"}, {"<kind", .column = "kind"},
                             {"<site", .column = "site"}}},
    [LOCKS] = {"waits", "locks", "OpenMP locks, in descending order by waiting", "wait_seconds",
               .needs = "is_lock", .amounts = "wait_seconds", .columns = "kind site * holder",
               .fields = {{"wait.secs|%", "wait_seconds", .share = true},
                          {"count", .column = "count"}, {"<kind", .column = "kind"},
                          {"<site", "site", .text = lock_text}}},
    [SERIAL] = {"serial", "serial_functions",
                "Functions that ran outside the regions, in descending order by sampled time",
                "seconds", .needs = "samples", .columns = "function * stack=heaviest_stack",
                .callers = "heaviest_stack",
                .fields = {{"secs|%", "seconds", .digits = 3, .share = true},
                           {"samples", .column = "samples"}, {"<function", .column = "function"}}},
    [WORK] = {"work", "work", .columns = "site thread=number work_seconds wait_seconds lock_seconds"},
    {0}};

#define WAIT_FIELDS {"Wait", "wait_seconds", .share = true}, {"Count", .column = "count"}

static const struct list page_lists[] = {
    {"regions", "regions", "Regions", "seconds",
     .fields = {{"Region", .column = "site"}, {"Elapsed", "seconds", .share = true},
                {"Calls", .column = "calls"}, {"Threads", .column = "threads"},
                {"Work", "work_seconds", .hint = "summed over the threads"},
                {"Barriers", "wait_seconds", .hint = "waiting, summed over the threads"},
                {"Locks", "lock_seconds", .hint = "waiting, summed over the threads"}}},
    {"work", "work", "Work by thread", "work_seconds",
     .fields = {{"Region", .column = "site"}, {"Thread", .column = "number"},
                {"Work", .column = "work_seconds"}, {"Barriers", .column = "wait_seconds"},
                {"Locks", .column = "lock_seconds"}}},
    {"waits", "barriers", "Barriers inside regions", "wait_seconds", .needs = "is_barrier",
     .fields = {{"Site", .column = "site"}, {"Kind", .column = "kind"}, WAIT_FIELDS}},
    {"holders", "locks", "Locks", "wait_seconds", .needs = "is_lock",
     .fields = {{"Site", .column = "site"}, {"Kind", .column = "kind"},
                {"Held from", .column = "holder"}, WAIT_FIELDS}},
    {"serial", "serial_functions", "Functions that ran outside the regions", "seconds",
     .needs = "samples",
     .fields = {{"Function", .column = "function"}, {"Time", "seconds", .share = true},
                {"Samples", .column = "samples"}}},
    {0}};
// clang-format on

static void text(const struct results *results, const struct view *view, FILE *out) {
    const struct omp_summary *summary = results->summary;
    const struct omp_region_row *total = results_total(results);
    show_summary(out, "OpenMP", "omp");
    if (summary->runtime) {
        show_row(out, "Runtime", "%s", summary->runtime);
        show_row(out, "Threads", "%" PRIu64, summary->threads);
        show_row(out, "Regions opened", "%" PRIu64, total->calls);
        show_row(out, "Time in regions (secs.)", "%.6f", total->outer_seconds);
        show_row(out, "Serial time (secs.)", "%.6f", summary->sum.serial);
        show_row(out, "Threads' wait at barriers (secs.)", "%.6f", total->wait_seconds);
        show_row(out, "Threads' wait for locks (secs.)", "%.6f", total->lock_seconds);
    }
    struct findings findings = {0};
    findings_of_experiment(&findings, results);
    findings_print(&findings, out);
    if (results->members.count > 1 && summary->runtime)
        show_prose(out, "Calls and times are summed over the %zu processes.",
                   results->members.count);
    for (const struct list *list = lists; list->title; list++)
        listing_print(listing_in(view, list, results), NULL, out);
}

static void json_region(const struct listing *listing, const struct omp_region_row *row,
                        struct json *json) {
    listing_json_cells(listing, row, "site * per_rank=per_process stack=opener", json);
    json_object(json, "work");
    listing_json_cells(listing, row, "min=least_work mean=mean_work max=most_work", json);
    json_array(json, "by_thread");
    rows_each (const struct omp_region_row, thread, &row->by_thread)
        json_real(json, NULL, thread->work_seconds);
    json_end(json);
    json_end(json);
}

static void json_lock(const struct listing *listing, const struct omp_wait_row *row,
                      struct json *json) {
    listing_json_cells(listing, row, "kind site *", json);
    if (!row->holder)
        return json_null(json, "holder");
    json_object(json, "holder");
    json_place(json, row->holder);
    json_end(json);
}

static void json_rows(const struct results *results, const struct view *view, size_t list,
                      struct json *json) {
    struct listing listing = listing_in(view, &lists[list], results);
    json_array(json, lists[list].name);
    array_each (row, &listing.rows) {
        json_object(json, NULL);
        if (list == REGIONS)
            json_region(&listing, *row, json);
        else
            json_lock(&listing, *row, json);
        json_end(json);
    }
    json_end(json);
    listing_free(&listing);
}

static void json(const struct results *results, const struct view *view, struct json *json) {
    const struct omp_summary *summary = results->summary;
    json_object(json, "omp");
    json_text(json, "runtime", summary->runtime);
    json_count_if(json, "threads", summary->runtime, summary->threads);
    json_real(json, "serial_seconds", summary->runtime ? summary->sum.serial : NAN);
    json_rows(results, view, REGIONS, json);
    listing_json(listing_in(view, &lists[BARRIERS], results), "barriers", json);
    json_rows(results, view, LOCKS, json);
    listing_json(listing_in(view, &lists[SERIAL], results), "serial_functions", json);
    json_object(json, "efficiency");
    json_real(json, "serial", summary->efficiency.serial);
    json_real(json, "load_balance", summary->efficiency.load_balance);
    json_real(json, "locks", summary->efficiency.locks);
    json_real(json, "parallel", summary->efficiency.parallel);
    json_real(json, "hybrid", summary->efficiency.hybrid);
    json_end(json);
    json_end(json);
}

/* A report says that no region was seen only if nothing but this experiment was asked for. */
static bool admit(struct results *results, const struct process *process,
                  const struct file_data *data, const struct decoded *decoded) {
    (void)results, (void)process;
    const struct omp_process_row *row = decoded->sources[OMP_PROCESS].rows.items[0];
    return row->runtime || data->modules == (1u << MODULE_OMP | 1u << MODULE_SAMPLE);
}

// clang-format off
const struct descriptor omp_descriptor = {
    .name = "omp",
    .title = "OpenMP",
    .modules = 1u << MODULE_OMP,
    .file_tables = 1u << FORMAT_TABLE_OMP | 1u << FORMAT_TABLE_SAMPLES,
    .account = ACCOUNT_THREADS,
    .listing_order = 1,
    .thread_state = FORMAT_STATE_OMP_THREAD, .read_teams = omp_read_teams,
    .sources = {
        [OMP_REGIONS] = {&omp_region_shape, .by_stack = true, .locate = omp_locate_region},
        [OMP_WAITS] = {&omp_wait_shape, .by_stack = true, .inspect = omp_inspect_wait},
        [OMP_SERIAL] = {&omp_serial_shape, .by_stack = true, .own_sites = true,
                        .inspect = omp_inspect_serial},
        [OMP_PROCESS] = {.shape = &omp_process_shape},
    },
    .tables = {
        {"regions", OMP_REGIONS, "site", "-seconds",
         .page_columns = "calls threads seconds work_seconds wait_seconds lock_seconds"},
        {"work", OMP_REGIONS, "site number", "site number",
         .page_columns = "work_seconds wait_seconds lock_seconds"},
        {"waits", OMP_WAITS, "kind site", "-wait_seconds",
         .page_columns = "is_barrier count wait_seconds"},
        {"holders", OMP_WAITS, "kind site holder", "-wait_seconds",
         .page_columns = "is_lock count wait_seconds"},
        {"serial", OMP_SERIAL, "function", "-seconds", .page_columns = "seconds samples"},
        {"regions_by_process", OMP_REGIONS, "process", .use = USE_REPORTS},
        {"serial_by_process", OMP_SERIAL, "process", .use = USE_REPORTS},
        {"processes", OMP_PROCESS, "process", .use = USE_REPORTS},
    },
    .metrics = {
        {.name = "omp_time", .unit = "seconds", .title = "time in OpenMP regions",
         .heading = "secs", .events = "calls", .value = "outer_seconds", .count = "calls"},
        {.name = "omp_wait", .unit = "seconds", .title = "waiting at OpenMP barriers",
         .heading = "secs", .events = "calls", .value = "wait_seconds", .count = "calls"},
    },
    .state_size = sizeof(struct omp_reading),
    .decodes_all = true,
    .record = omp_record,
    .decode = omp_decode,
    .state = omp_state,
    .end = omp_end,
    .summary_size = sizeof(struct omp_summary),
    .admit = admit,
    .finish = omp_finish,
    .thread_seconds = omp_thread_seconds,
    .divide = omp_divide,
    .advise = omp_advise,
    .activities = &omp_activities,
    .findings = omp_findings,
    .lists = lists,
    .page_lists = page_lists,
    .text = text,
    .json = json,
};
// clang-format on
