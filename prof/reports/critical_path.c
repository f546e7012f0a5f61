/* The critical path, by rank and stretch of code. */
#include "prof/reports/trace_reports.h"

/* Unless -quit says otherwise, the text leaves out shorter stretches. */
#define SHOWN_SHARE 0.001

void critical_path_text(const struct view *view, FILE *out) {
    const struct trace *trace = view->profile->trace;
    ARRAY(const struct trace_code *) rows = {0};
    double least =
        view->filter->quit.kind == QUIT_NEVER ? SHOWN_SHARE * (double)trace->path_time : 0;
    PICK(view->filter, &rows, &trace->path_code, (double)row->stretch.time >= least,
         row->stretch.time, trace->path_time);
    rows.count = filter_screenful(view->filter, rows.count);
    show_title(out,
               "Critical path: %.4f s, %.1f%% of it inside MPI. Only work on it delays the end.",
               trace_seconds(trace->path_time),
               show_percent((double)trace->path_in_mpi, (double)trace->path_time));
    struct grid grid = {0};
    grid_columns(&grid, "secs|%%|<on|<stretch of code");
    array_each (row, &rows) {
        grid_cell(&grid, "%.4f", trace_seconds((*row)->stretch.time));
        grid_cell(&grid, "%.1f%%",
                  show_percent((double)(*row)->stretch.time, (double)trace->path_time));
        grid_text(&grid, trace_words_ranks(*row));
        grid_text(&grid, trace_words_stretch(&(*row)->stretch));
    }
    grid_print(&grid, out);
    show_omitted(out, rows.count, trace->path_code.count);
    array_free(&rows);
}

void critical_path_json(const struct view *view, struct json *json) {
    const struct trace *trace = view->profile->trace;
    ARRAY(const struct trace_stretch *) rows = {0};
    PICK(view->filter, &rows, &trace->path, true, row->time, trace->path_time);
    json_object(json, "critical_path");
    json_real(json, "seconds", trace_seconds(trace->path_time));
    json_real(json, "mpi_seconds", trace_seconds(trace->path_in_mpi));
    json_array(json, "stretches");
    array_each (item, &rows) {
        const struct trace_stretch *stretch = *item;
        json_object(json, NULL);
        json_rank(json, "rank", stretch->process->rank);
        json_real(json, "seconds", trace_seconds(stretch->time));
        json_text(json, "kind", stretch->inside ? "call" : "code");
        trace_json_site(json, "from", stretch->from);
        trace_json_site(json, "to", stretch->to);
        json_end(json);
    }
    json_end(json);
    json_end(json);
    array_free(&rows);
}
