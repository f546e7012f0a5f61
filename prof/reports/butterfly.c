/* Each function between its callers and its callees. */
#include "prof/metric_reports.h"
#include "prof/render/show.h"

static void add_wing(struct grid *grid, const struct metric_view *view, const call_list *calls,
                     bool callers) {
    array_each (call, calls) {
        const struct function *other = callers ? (*call)->caller : (*call)->callee;
        grid_skip(grid, 1);
        show_share(grid, view->metric, (*call)->weight.value);
        grid_skip(grid, 2);
        grid_cell(grid, "    %s %s [%zu]", callers ? "from" : "to", other->name,
                  metric_view_detail(view, other)->index);
    }
}

static void print_metric(const struct metric_view *view, FILE *out) {
    show_title(out, "Butterfly function list, in descending order by inclusive %s",
               view->metric->title);
    show_prose(out, "Above each function are its callers, and below it its callees, each with the "
                    "part that passed through that call.");
    struct grid grid = {0};
    grid_columns(&grid, "[index]|incl.%s|incl.%%|self.%s|self.%%|<procedure (dso: file, line)",
                 view->metric->heading, view->metric->heading);
    array_each (item, &view->butterfly) {
        const struct function_weight *row = *item;
        const struct function_detail *detail = metric_view_detail(view, row->function);
        grid_skip(&grid, grid.columns.count);
        add_wing(&grid, view, &detail->callers, true);
        grid_cell(&grid, "[%zu]", detail->index);
        show_share(&grid, view->metric, row->inclusive.value);
        show_share(&grid, view->metric, row->exclusive.value);
        grid_take(&grid, show_function(row->function));
        add_wing(&grid, view, &detail->callees, false);
    }
    grid_print(&grid, out);
}

static void json_wing(struct json *json, const call_list *calls, bool callers) {
    json_array(json, callers ? "callers" : "callees");
    array_each (call, calls) {
        json_object(json, NULL);
        show_json_function(json, callers ? (*call)->caller : (*call)->callee);
        json_real(json, "inclusive", (*call)->weight.value);
        json_end(json);
    }
    json_end(json);
}

void butterfly_json_of(const struct metric_view *view, struct json *json) {
    json_array(json, "butterfly");
    array_each (item, &view->butterfly) {
        const struct function_detail *detail = metric_view_detail(view, (*item)->function);
        json_object(json, NULL);
        show_json_function(json, (*item)->function);
        json_real(json, "inclusive", (*item)->inclusive.value);
        json_real(json, "exclusive", (*item)->exclusive.value);
        json_wing(json, &detail->callers, true);
        json_wing(json, &detail->callees, false);
        json_end(json);
    }
    json_end(json);
}

void butterfly_text(const struct view *view, FILE *out) {
    show_metrics(view, out, print_metric);
}

void butterfly_json(const struct view *view, struct json *json) {
    if (view->metrics.count)
        butterfly_json_of(view->metrics.items[0], json);
}
