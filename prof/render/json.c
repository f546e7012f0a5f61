/* The JSON report. docs/reference/json.md describes every key. */
#include "analysis/load.h"
#include "prof/render/render.h"
#include "prof/reports/reports.h"
#include "prof/reports/stuck.h"
#include "prof/reports/waits.h"
#include "prof/reports/whatif.h"

enum { JSON_SCHEMA = 1 };

static void write_findings(const struct profile *profile, struct json *json) {
    struct findings findings = profile_findings(profile, &profile->whole);
    json_array(json, "findings");
    array_each (finding, &findings.list) {
        json_object(json, NULL);
        json_text(json, "experiment", finding->source);
        json_text(json, "kind", finding->kind);
        json_text(json, "text", finding->text);
        json_rank(json, "rank", finding->process ? finding->process->rank : -1);
        json_real(json, "gain", finding->gain > 0 ? finding->gain : __builtin_nan(""));
        if (finding->place)
            json_place(json, finding->place);
        json_end(json);
    }
    json_end(json);
    array_free(&findings.list);
}

/* The usual layout is one object with the totals and the lists. */
static void write_experiment(const struct results *results, const struct view *view,
                             struct json *json) {
    if (results->descriptor->json) {
        results->descriptor->json(results, view, json);
    } else if (results->descriptor->lists) {
        json_object(json, results->descriptor->name);
        results_json_members(results, view, json);
        json_end(json);
    }
}

static void write_details(const struct metric_lists *lists, struct json *json) {
    const struct request *request = lists->report->request;
    if (request->dsolist)
        dsos_json(lists, json);
    if (request->heavy || request->lines || request->source)
        lines_json(lists, json);
    if (request->butterfly)
        butterfly_json(lists, json);
}

static void write_metric(const struct metric_lists *lists, struct json *json) {
    const struct metric *metric = lists->metric;
    json_object(json, metric->name);
    json_text(json, "experiment", metric->experiment);
    json_text(json, "unit", metric->unit);
    json_count(json, "count", metric->total.count);
    if (metric->sampled) {
        json_count(json, "incomplete", metric->total_incomplete);
        json_real(json, "period", metric->period);
        json_text(json, "description", metric->counts);
    }
    functions_json(lists, json);
    if (!metric->sampled)
        write_details(lists, json);
    json_end(json);
}

/* The sampled metric, which is the first, stands outside the object "metrics". The details of the
 * first chosen metric stand at the top level too. */
static void write_metrics(const struct report *report, struct json *json) {
    size_t sampled = profile_sampled(report->profile) != NULL;
    for (size_t i = 0; i < report->metrics.count; i++) {
        if (i == sampled)
            json_object(json, "metrics");
        write_metric(&report->metrics.items[i], json);
    }
    if (report->metrics.count > sampled)
        json_end(json);
    if (report->first)
        write_details(report->first, json);
}

void render_json(const struct report *report, FILE *out) {
    const struct request *request = report->request;
    struct json json = {.out = out};
    json_object(&json, NULL);
    json_count(&json, "schema", JSON_SCHEMA);
    heading_json(report, &json);
    summary_json(report, &json);
    if (request->profile.stuck)
        stuck_json(&report->view, &json);
    if (request->profile.whatif.count)
        whatif_json(&report->view, &json);
    if (request->waits)
        waits_json(&report->view, &json);
    if (request->profile.phases)
        phases_json(report, &json);
    if (request->series)
        series_json(report, &json);
    if (request->usage)
        usage_json(report, &json);
    if (request->profile.read.by_thread)
        threads_json(report, &json);
    write_findings(report->profile, &json);
    results_list experiments = part_in_listing_order(&report->profile->whole);
    array_each (results, &experiments)
        write_experiment(*results, &report->view, &json);
    array_free(&experiments);
    write_metrics(report, &json);
    json_end(&json);
}
