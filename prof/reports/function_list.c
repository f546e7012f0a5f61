/* A metric by function, by source line and by object, in SpeedShop's form. */
#include "prof/reports/reports.h"

static void add_function(struct grid *grid, const struct metric *metric,
                         const struct metric_row *row, double cumulative) {
    show_share(grid, metric, row->exclusive);
    grid_cell(grid, "%.1f%%", show_percent(cumulative, metric->total.value));
    if (!metric->stackless)
        show_share(grid, metric, row->inclusive);
    grid_cell(grid, "%" PRIu64,
              metric->stackless || metric_is_call_graph(metric) ? row->exclusive_count
                                                                : row->inclusive_count);
    grid_text(grid, row->keys.site ? show_function(row->keys.site->function) : "TOTAL");
}

static void print_errors(const struct metric *metric, FILE *out) {
    if (metric->sampled && metric->total.count)
        show_prose(out, "%s", show_sampling_errors(metric));
}

/* The rows of zeros that a list has left out so far. */
struct zeros {
    size_t count;
    double value;
};

/* Whether to leave out a row that shows `value` as its largest amount. */
static bool fold_zero(struct zeros *zeros, const struct listing *listing,
                      const struct metric *metric, const struct metric_row *row, double value) {
    if (!filter_folds_zeros(listing->view->filter) || !show_amount_is_zero(metric, value))
        return false;
    zeros->count++;
    zeros->value += metric_is_seconds(metric) ? row->exclusive : 0;
    return true;
}

/* The list of samples is not cut to a screenful, because SpeedShop's is not. */
void functions_text(const struct metric_lists *lists, FILE *out) {
    const struct metric *metric = lists->metric;
    const struct listing *functions = &lists->functions;
    size_t shown = functions->rows.count;
    if (metric->print_summary)
        metric->print_summary(metric, out);
    if (!metric->sampled && !functions->all)
        return;
    if (!metric->sampled)
        shown = filter_screenful(functions->view->filter, shown);
    const char *order = lists->report->request->inclusive ? "inclusive " : "exclusive ";
    show_title(out, "Function list, in descending order by %s%s", metric->stackless ? "" : order,
               metric->title);
    struct grid grid = {0};
    if (metric->stackless)
        grid_columns(&grid, "[index]|%s|%%|cum.%%|samples|<function (dso: file, line)",
                     metric->heading);
    else
        grid_columns(
            &grid, "[index]|excl.%s|excl.%%|cum.%%|incl.%s|incl.%%|%s|<procedure (dso: file, line)",
            metric->heading, metric->heading, metric->events);
    double cumulative = 0;
    struct zeros zeros = {0};
    for (size_t i = 0; i < shown; i++) {
        const struct metric_row *row = functions->rows.items[i];
        if (fold_zero(&zeros, functions, metric, row, fmax(row->exclusive, row->inclusive)))
            continue;
        grid_cell(&grid, "[%zu]",
                  metric->stackless ? i + 1 : function_detail(lists, row->keys.site)->index);
        add_function(&grid, metric, row, cumulative += row->exclusive);
    }
    struct weight total = metric->total;
    grid_skip(&grid, 1);
    add_function(
        &grid, metric,
        &(struct metric_row){.exclusive = total.value, total.value, total.count, total.count},
        total.value);
    grid_print(&grid, out);
    bool cut =
        shown < (functions->view->filter->quit.implied ? functions->all : functions->rows.count);
    show_zeros(out, cut ? 0 : zeros.count, zeros.value);
    show_omitted(out, cut ? shown - zeros.count : shown, functions->all);
    print_errors(metric, out);
}

void functions_json(const struct metric_lists *lists, struct json *json) {
    json_real(json, "total", lists->metric->total.value);
    listing_json_as(&lists->functions, "functions",
                    lists->metric->sampled
                        ? "function exclusive inclusive exclusive_samples=exclusive_count "
                          "inclusive_samples=inclusive_count exclusive_error inclusive_error"
                        : "function exclusive inclusive exclusive_count inclusive_count",
                    json);
}

static void print_lines(const struct metric *metric, const struct listing *lines, const char *order,
                        FILE *out) {
    double total = metric->total.value, cumulative = 0;
    show_title(out, "Line list, in descending order by %s", order);
    struct grid grid = {0};
    grid_columns(&grid, "%s|%%|cum.%%|%s|<function (dso: file, line)", metric->heading,
                 metric->events);
    struct zeros zeros = {0};
    rows_each (const struct metric_row, row, &lines->rows) {
        if (fold_zero(&zeros, lines, metric, row, row->exclusive))
            continue;
        grid_text(&grid, show_amount(metric, row->exclusive));
        grid_cell(&grid, "%.1f", show_percent(row->exclusive, total));
        grid_cell(&grid, "%.1f", show_percent(cumulative += row->exclusive, total));
        grid_cell(&grid, "%" PRIu64, row->exclusive_count);
        grid_text(&grid, show_line(row->keys.site));
    }
    grid_print(&grid, out);
    show_zeros(out, zeros.count, zeros.value);
    show_omitted(out, lines->rows.count, lines->all);
    print_errors(metric, out);
}

/* All the lines of each listed function, in the order of the source. */
static struct listing lines_by_function(const struct metric_lists *lists) {
    struct listing lines = lists->lines;
    lines.rows = (row_list){0};
    rows_each (const struct metric_row, function, &lists->functions.rows) {
        row_list *own = &function_detail(lists, function->keys.site)->lines;
        table_sort(lines.table, own, "");
        array_each (line, own)
            array_push(&lines.rows, *line);
    }
    return lines;
}

void lines_text(const struct metric_lists *lists, FILE *out) {
    const struct metric *metric = lists->metric;
    if (lists->report->request->lines) {
        struct listing lines = lines_by_function(lists);
        print_lines(metric, &lines,
                    scratch_printf("function-%s and then line number",
                                   metric->sampled ? "time" : metric->title),
                    out);
        listing_free(&lines);
    }
    if (lists->report->request->heavy)
        print_lines(metric, &lists->lines, metric->title, out);
}

void lines_json(const struct metric_lists *lists, struct json *json) {
    const struct request *request = lists->report->request;
    struct listing by_function = lines_by_function(lists);
    listing_json_as(request->lines && !request->heavy ? &by_function : &lists->lines, "lines",
                    scratch_printf("place exclusive %s=exclusive_count%s", lists->metric->events,
                                   lists->metric->sampled ? " exclusive_error" : ""),
                    json);
    listing_free(&by_function);
}

void dsos_text(const struct metric_lists *lists, FILE *out) {
    const struct metric *metric = lists->metric;
    show_title(out, "DSO list, in descending order by exclusive %s", metric->title);
    struct grid grid = {0};
    grid_columns(&grid, "%s|%%|%s|<dso|<path", metric->heading, metric->events);
    struct zeros zeros = {0};
    rows_each (const struct metric_row, row, &lists->dsos.rows) {
        if (fold_zero(&zeros, &lists->dsos, metric, row, row->exclusive))
            continue;
        show_share(&grid, metric, row->exclusive);
        grid_cell(&grid, "%" PRIu64, row->exclusive_count);
        grid_text(&grid, row->dso ?: "?");
        grid_text(&grid, row->path ?: "(code outside any object)");
    }
    grid_print(&grid, out);
    show_zeros(out, zeros.count, zeros.value);
    show_omitted(out, lists->dsos.rows.count, lists->dsos.all);
}

void dsos_json(const struct metric_lists *lists, struct json *json) {
    listing_json_as(&lists->dsos, "dsos",
                    scratch_printf("dso path exclusive %s=exclusive_count", lists->metric->events),
                    json);
}
