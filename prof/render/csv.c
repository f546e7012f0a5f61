/* One of the report's lists as comma-separated values. Its columns are named as in JSON. */
#include "common/text.h"
#include "prof/export/profile_exports.h"
#include "prof/render/render.h"
#include "prof/reports/reports.h"
#include "prof/reports/whatif.h"

#include <strings.h>

/* `name` is an experiment's name, a dot, and the name of one of its lists. */
static bool write_table(const struct report *report, const char *name, FILE *out,
                        struct error *error) {
    struct text known = {0};
    array_each (results, &report->profile->whole.results) {
        const struct descriptor *descriptor = results->descriptor;
        for (const struct list *list = descriptor->lists; list && list->table; list++) {
            if (!results->measured || !list->name)
                continue;
            const char *own = scratch_printf("%s.%s", descriptor->name, list->name);
            text_add(&known, "%s%s", known.bytes.count ? ", " : "", own);
            if (strcasecmp(own, name) != 0)
                continue;
            listing_csv(listing_in(&report->view, list, results), true, out);
            free(text_take(&known));
            return true;
        }
    }
    const char *names = scratch_keep(text_take(&known));
    return error_set(error, "-table %s: this run has no such table; it has: %s", name,
                     *names ? names : "none");
}

static void write_metric(const struct metric_lists *lists, FILE *out) {
    const struct request *request = lists->report->request;
    struct listing shown = lists->functions;
    const char *columns = "function exclusive exclusive_count inclusive inclusive_count";
    if (request->heavy || request->lines) {
        shown = lists->lines;
        columns = "place exclusive exclusive_count";
    } else if (request->butterfly) {
        shown = lists->butterfly;
        columns = metric_is_call_graph(lists->metric)
                      ? "function callee inclusive calls=exclusive_count"
                      : "function callee inclusive inclusive_count";
    } else if (request->dsolist) {
        shown = lists->dsos;
        columns = "dso path exclusive exclusive_count";
    }
    struct list list = {.columns = scratch_printf("metric unit %s", columns)};
    struct listing listing = {.list = &list, .table = shown.table};
    rows_each (struct metric_row, row, &shown.rows) {
        if (!request->butterfly)
            array_push(&listing.rows, row);
        else
            array_each (call, &function_detail(lists, row->keys.site)->callees)
                array_push(&listing.rows, *call);
    }
    listing_csv(listing, lists == lists->report->first, out);
}

/* A metric by call has no functions or lines. Its experiment's list of sites stands for them. */
static bool write_metrics(const struct report *report, const metric_list *metrics, FILE *out,
                          struct error *error) {
    const struct request *request = report->request;
    const struct descriptor *by_call = NULL;
    array_each (metric, metrics)
        by_call = (*metric)->by_call ? (*metric)->results->descriptor : by_call;
    if (by_call && !report->first && (request->butterfly || request->dsolist))
        return error_set(error, "%s's metrics have no table for %s; -csv alone lists the sites",
                         by_call->title, request->butterfly ? "-butterfly" : "-dsolist");
    if (by_call && !report->first)
        return write_table(report, scratch_printf("%s.sites", by_call->name), out, error);
    if (by_call)
        options_complain(&request_command, "%s has a table of its own: -csv -metric %s",
                         by_call->title, by_call->metrics->name);
    array_each (lists, &report->metrics)
        if (lists->chosen)
            write_metric(lists, out);
    return true;
}

bool render_csv(const struct report *report, FILE *out, struct error *error) {
    const struct request *request = report->request;
    if (request->table)
        return write_table(report, request->table, out, error);
    if (request->profile.whatif.count) {
        whatif_csv(&report->view, out);
        return true;
    }
    if (request->profile.phases || request->usage || request->series) {
        (request->usage ? usage_csv : request->series ? series_csv : phases_csv)(report, out);
        return true;
    }
    metric_list metrics;
    if (!profile_exports_metrics(&report->view, &metrics, error))
        return false;
    array_keep(&metrics, metric, (*metric)->primary || request->filter.metrics.count);
    bool by_thread = request->profile.read.by_thread;
    if (by_thread)
        threads_csv(report, &metrics, out);
    bool ok = by_thread || write_metrics(report, &metrics, out, error);
    array_free(&metrics);
    return ok;
}
