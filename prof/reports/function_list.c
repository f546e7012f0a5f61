/* A sampler's summary and each metric's function list, in SpeedShop's form. */
#include "prof/metric_reports.h"
#include "prof/render/show.h"

static void print_summary(const struct metric *samples, FILE *out) {
    bool timed = metric_is_seconds(samples), stacks = !samples->stackless;
    show_summary(out,
                 timed    ? stacks ? "statistical callstack sampling" : "statistical PC sampling"
                 : stacks ? "counter overflow callstack sampling"
                          : "counter overflow PC sampling",
                 samples->experiment);
    show_row(out, "Total samples", "%" PRIu64, samples->total.count);
    if (stacks)
        show_row(out, "Samples with incomplete traceback", "%" PRIu64, samples->incomplete);
    if (timed) {
        double interval = samples->period * 1e3;
        show_row(out, stacks ? "Accumulated Time (secs.)" : "Accumulated time (secs.)", "%.3f",
                 samples->total.value);
        show_row(out, stacks ? "Sample interval (msecs.)" : "Time per sample (msecs.)", "%.*f",
                 interval < 1 ? 3 : 1, interval);
    } else {
        show_row(out, "Counter name (number)", "%s", samples->unit);
        show_row(out, "Counter overflow value", "%.0f", samples->period);
        show_row(out, "Total counts", "%.0f", samples->total.value);
    }
}

static void add_columns(struct grid *grid, const struct metric *metric) {
    if (metric->stackless)
        grid_columns(grid, "[index]|%s|%%|cum.%%|samples|<function (dso: file, line)",
                     metric->heading);
    else
        grid_columns(
            grid, "[index]|excl.%s|excl.%%|cum.%%|incl.%s|incl.%%|%s|<procedure (dso: file, line)",
            metric->heading, metric->heading, metric->events);
}

static void add_figures(struct grid *grid, const struct metric *metric, struct weight exclusive,
                        double cumulative, struct weight inclusive) {
    show_share(grid, metric, exclusive.value);
    grid_cell(grid, "%.1f%%", show_percent(cumulative, metric->total.value));
    if (!metric->stackless)
        show_share(grid, metric, inclusive.value);
    grid_cell(grid, "%" PRIu64, metric->stackless ? exclusive.count : inclusive.count);
}

/* The samples' list is whole, as SpeedShop's is. */
static void print_metric(const struct metric_view *view, FILE *out) {
    const struct metric *metric = view->metric;
    size_t shown = view->functions.count;
    if (metric->id == METRIC_SAMPLES)
        print_summary(metric, out);
    else if (metric->functions.count)
        shown = show_most(view->request, shown);
    else
        return;
    const char *order = view->request->inclusive ? "inclusive " : "exclusive ";
    show_title(out, "Function list, in descending order by %s%s", metric->stackless ? "" : order,
               metric->title);
    struct grid grid = {0};
    add_columns(&grid, metric);
    double cumulative = 0;
    for (size_t i = 0; i < shown; i++) {
        const struct function_weight *row = view->functions.items[i];
        cumulative += row->exclusive.value;
        grid_cell(&grid, "[%zu]",
                  metric->stackless ? i + 1 : metric_view_detail(view, row->function)->index);
        add_figures(&grid, metric, row->exclusive, cumulative, row->inclusive);
        grid_take(&grid, show_function(row->function));
    }
    grid_skip(&grid, 1);
    add_figures(&grid, metric, metric->total, metric->total.value, metric->total);
    grid_cell(&grid, "TOTAL");
    grid_print(&grid, out);
    show_omitted(out, shown, metric->functions.count);
}

void function_list_text(const struct view *view, FILE *out) {
    show_metrics(view, out, print_metric);
}

static void json_functions(const struct metric_view *view, struct json *json) {
    bool samples = view->metric->id == METRIC_SAMPLES;
    json_real(json, "total", view->metric->total.value);
    json_array(json, "functions");
    array_each (item, &view->functions) {
        const struct function_weight *row = *item;
        json_object(json, NULL);
        show_json_function(json, row->function);
        json_real(json, "exclusive", row->exclusive.value);
        json_real(json, "inclusive", row->inclusive.value);
        json_count(json, samples ? "exclusive_samples" : "exclusive_count", row->exclusive.count);
        json_count(json, samples ? "inclusive_samples" : "inclusive_count", row->inclusive.count);
        json_end(json);
    }
    json_end(json);
}

static void json_samples(const struct metric_view *view, struct json *json) {
    const struct metric *samples = view->metric;
    json_object(json, "samples");
    json_text(json, "experiment", samples->experiment);
    json_count(json, "count", samples->total.count);
    json_count(json, "incomplete", samples->incomplete);
    json_text(json, "unit", samples->unit);
    json_real(json, "period", samples->period);
    json_functions(view, json);
    json_end(json);
}

static void json_metric(const struct metric_view *view, struct json *json) {
    const struct request *request = view->request;
    json_object(json, view->metric->name);
    json_text(json, "experiment", view->metric->experiment);
    json_text(json, "unit", view->metric->unit);
    json_count(json, "count", view->metric->total.count);
    json_functions(view, json);
    if (request->dsolist)
        dso_list_json_of(view, json);
    if (request->heavy || request->lines || request->source)
        line_list_json_of(view, json);
    if (request->butterfly)
        butterfly_json_of(view, json);
    json_end(json);
}

void function_list_json(const struct view *view, struct json *json) {
    bool sampled = view->of[METRIC_SAMPLES].metric;
    if (sampled)
        json_samples(&view->of[METRIC_SAMPLES], json);
    if (view->profile->metrics.count == sampled)
        return;
    json_object(json, "metrics");
    array_each (metric, &view->profile->metrics)
        if ((*metric)->id != METRIC_SAMPLES)
            json_metric(&view->of[(*metric)->id], json);
    json_end(json);
}
