/* A metric by source line: the costliest lines (-heavy), and each function's lines (-lines). */
#include "prof/metric_reports.h"
#include "prof/render/show.h"

static void print_lines(const struct metric_view *view, const line_list *lines, const char *order,
                        FILE *out) {
    double total = view->metric->total.value, cumulative = 0;
    show_title(out, "Line list, in descending order by %s", order);
    struct grid grid = {0};
    grid_columns(&grid, "%s|%%|cum.%%|%s|<function (dso: file, line)", view->metric->heading,
                 view->metric->events);
    array_each (item, lines) {
        struct weight weight = (*item)->weight;
        cumulative += weight.value;
        grid_take(&grid, show_amount(view->metric, weight.value));
        grid_cell(&grid, "%.1f", show_percent(weight.value, total));
        grid_cell(&grid, "%.1f", show_percent(cumulative, total));
        grid_cell(&grid, "%" PRIu64, weight.count);
        grid_take(&grid, show_line((*item)->place));
    }
    grid_print(&grid, out);
    show_omitted(out, lines->count, view->metric->lines.count);
}

static int compare_positions(const void *left, const void *right) {
    return place_compare((*(const struct line_weight *const *)left)->place,
                         (*(const struct line_weight *const *)right)->place);
}

static line_list lines_by_function(const struct metric_view *view) {
    line_list lines = {0};
    array_each (row, &view->functions) {
        line_list own = {0};
        array_each (line, &metric_view_detail(view, (*row)->function)->lines)
            array_push(&own, *line);
        array_sort(&own, compare_positions);
        array_each (line, &own)
            array_push(&lines, *line);
        array_free(&own);
    }
    return lines;
}

static void print_metric(const struct metric_view *view, FILE *out) {
    if (view->request->lines) {
        line_list lines = lines_by_function(view);
        char *order =
            memory_printf("function-%s and then line number",
                          view->metric->id == METRIC_SAMPLES ? "time" : view->metric->title);
        print_lines(view, &lines, order, out);
        free(order);
        array_free(&lines);
    }
    if (view->request->heavy)
        print_lines(view, &view->lines, view->metric->title, out);
}

void line_list_json_of(const struct metric_view *view, struct json *json) {
    bool by_function = view->request->lines && !view->request->heavy;
    line_list own = by_function ? lines_by_function(view) : (line_list){0};
    json_array(json, "lines");
    array_each (item, by_function ? &own : &view->lines) {
        json_object(json, NULL);
        show_json_place(json, (*item)->place);
        json_real(json, "exclusive", (*item)->weight.value);
        json_count(json, view->metric->events, (*item)->weight.count);
        json_end(json);
    }
    json_end(json);
    array_free(&own);
}

void line_list_text(const struct view *view, FILE *out) {
    show_metrics(view, out, print_metric);
}

void line_list_json(const struct view *view, struct json *json) {
    if (view->metrics.count)
        line_list_json_of(view->metrics.items[0], json);
}
