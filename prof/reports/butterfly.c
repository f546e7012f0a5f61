/* The butterfly list: each function between its callers and its callees. */
#include "prof/reports/reports.h"

static void add_count(struct grid *grid, const struct metric *metric,
                      const struct metric_row *row) {
    if (metric_is_call_graph(metric))
        grid_cell(grid, "%" PRIu64, row->exclusive_count);
}

static void add_calls(struct grid *grid, const struct metric_lists *lists, const row_list *calls,
                      bool callers) {
    rows_each (const struct metric_row, call, calls) {
        const struct place *other = callers ? call->keys.site : call->callee;
        grid_skip(grid, 1);
        show_share(grid, lists->metric, call->inclusive);
        grid_skip(grid, 2);
        add_count(grid, lists->metric, call);
        grid_cell(grid, "    %s %s [%zu]", callers ? "from" : "to", other->function->name,
                  function_detail(lists, other)->index);
    }
}

void butterfly_text(const struct metric_lists *lists, FILE *out) {
    const struct metric *metric = lists->metric;
    show_title(out, "Butterfly function list, in descending order by inclusive %s", metric->title);
    show_prose(out, "Above each function are its callers, and below it its callees, each with the "
                    "part that passed through that call.");
    struct grid grid = {0};
    grid_columns(&grid, "[index]|incl.%s|incl.%%|self.%s|self.%%%s|<procedure (dso: file, line)",
                 metric->heading, metric->heading, metric_is_call_graph(metric) ? "|calls" : "");
    rows_each (const struct metric_row, row, &lists->butterfly.rows) {
        const struct function_detail *detail = function_detail(lists, row->keys.site);
        grid_skip(&grid, grid.columns.count);
        add_calls(&grid, lists, &detail->callers, true);
        grid_cell(&grid, "[%zu]", detail->index);
        show_share(&grid, metric, row->inclusive);
        show_share(&grid, metric, row->exclusive);
        add_count(&grid, metric, row);
        grid_text(&grid, show_function(row->keys.site->function));
        add_calls(&grid, lists, &detail->callees, false);
    }
    grid_print(&grid, out);
}

void butterfly_json(const struct metric_lists *lists, struct json *json) {
    struct listing calls = lists->butterfly;
    const char *count = metric_is_call_graph(lists->metric) ? " calls=exclusive_count" : "";
    json_array(json, "butterfly");
    rows_each (const struct metric_row, row, &lists->butterfly.rows) {
        json_object(json, NULL);
        listing_json_cells(&lists->butterfly, row,
                           scratch_printf("function inclusive exclusive%s", count), json);
        calls.rows = function_detail(lists, row->keys.site)->callers;
        listing_json_as(&calls, "callers", scratch_printf("function inclusive%s", count), json);
        calls.rows = function_detail(lists, row->keys.site)->callees;
        listing_json_as(&calls, "callees", scratch_printf("callee inclusive%s", count), json);
        json_end(json);
    }
    json_end(json);
}
