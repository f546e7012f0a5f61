/* A metric by program and shared library. */
#include "prof/metric_reports.h"
#include "prof/render/show.h"

static void print_metric(const struct metric_view *view, FILE *out) {
    const struct metric *metric = view->metric;
    show_title(out, "DSO list, in descending order by exclusive %s", view->metric->title);
    struct grid grid = {0};
    grid_columns(&grid, "%s|%%|%s|<dso|<path", metric->heading, metric->events);
    array_each (item, &view->dsos) {
        const struct dso_weight *dso = *item;
        show_share(&grid, view->metric, dso->weight.value);
        grid_cell(&grid, "%" PRIu64, dso->weight.count);
        grid_cell(&grid, "%s", dso->path ? names_base(dso->path) : "?");
        grid_cell(&grid, "%s", dso->path ? dso->path : "(code outside any object)");
    }
    grid_print(&grid, out);
    show_omitted(out, view->dsos.count, metric->dsos.count);
}

void dso_list_json_of(const struct metric_view *view, struct json *json) {
    json_array(json, "dsos");
    array_each (item, &view->dsos) {
        const struct dso_weight *dso = *item;
        json_object(json, NULL);
        json_text(json, "dso", dso->path ? names_base(dso->path) : NULL);
        json_text(json, "path", dso->path);
        json_real(json, "exclusive", dso->weight.value);
        json_count(json, view->metric->events, dso->weight.count);
        json_end(json);
    }
    json_end(json);
}

void dso_list_text(const struct view *view, FILE *out) {
    show_metrics(view, out, print_metric);
}

void dso_list_json(const struct view *view, struct json *json) {
    if (view->metrics.count)
        dso_list_json_of(view->metrics.items[0], json);
}
