/* A sampler's summary and its function list, in SpeedShop's form. */
#include "common/escape.h"
#include "prof/show.h"

static void print_summary(const struct samples *samples, FILE *out) {
    char *title =
        memory_printf("Summary of statistical callstack sampling data (%s)--", samples->experiment);
    show_rule(out);
    escape_print(out, title, strlen(title));
    fputc('\n', out);
    free(title);
    show_row(out, "Total samples", "%" PRIu64, samples->total.samples);
    show_row(out, "Samples with incomplete traceback", "%" PRIu64, samples->incomplete);
    if (samples_are_seconds(samples)) {
        show_row(out, "Accumulated Time (secs.)", "%.3f", samples->total.value);
        double interval = samples->period * 1e3;
        show_row(out, "Sample interval (msecs.)", "%.*f", interval < 1 ? 3 : 1, interval);
    } else {
        show_row(out, "Counter name (number)", "%s", samples->unit);
        show_row(out, "Counter overflow value", "%.0f", samples->period);
        show_row(out, "Total counts", "%.0f", samples->total.value);
    }
}

static void add_figures(struct table *table, const struct view *view, struct weight exclusive,
                        double cumulative, struct weight inclusive) {
    double total = view->profile->samples.total.value;
    show_share(table, view, exclusive.value);
    table_cell(table, "%.1f%%", show_percent(cumulative, total));
    show_share(table, view, inclusive.value);
    table_cell(table, "%" PRIu64, inclusive.samples);
}

void function_list_text(const struct view *view, FILE *out) {
    const struct samples *samples = &view->profile->samples;
    print_summary(samples, out);
    show_title(out, "Function list, in descending order by %s %s",
               view->request->inclusive ? "inclusive" : "exclusive",
               samples_are_seconds(samples) ? "time" : "counts");
    struct table table = {0};
    table_columns(
        &table,
        "[index]|excl.%s|excl.%%|cum.%%|incl.%s|incl.%%|samples|<procedure (dso: file, line)",
        show_unit(view), show_unit(view));
    double cumulative = 0;
    array_each (item, &view->functions) {
        const struct function_weight *row = *item;
        cumulative += row->exclusive.value;
        table_cell(&table, "[%zu]", view_detail(view, row->function)->index);
        add_figures(&table, view, row->exclusive, cumulative, row->inclusive);
        table_take(&table, show_function(row->function));
    }
    table_skip(&table, 1);
    add_figures(&table, view, samples->total, samples->total.value, samples->total);
    table_cell(&table, "TOTAL");
    table_print(&table, out);
    show_omitted(out, view->functions.count, samples->functions.count);
}

void function_list_json(const struct view *view, struct json *json) {
    const struct samples *samples = &view->profile->samples;
    json_object(json, "samples");
    json_text(json, "experiment", samples->experiment);
    json_count(json, "count", samples->total.samples);
    json_count(json, "incomplete", samples->incomplete);
    json_text(json, "unit", samples->unit);
    json_real(json, "period", samples->period);
    json_real(json, "total", samples->total.value);
    json_array(json, "functions");
    array_each (item, &view->functions) {
        const struct function_weight *row = *item;
        json_object(json, NULL);
        show_json_function(json, row->function);
        json_real(json, "exclusive", row->exclusive.value);
        json_real(json, "inclusive", row->inclusive.value);
        json_count(json, "exclusive_samples", row->exclusive.samples);
        json_count(json, "inclusive_samples", row->inclusive.samples);
        json_end(json);
    }
    json_end(json);
    json_end(json);
}
