#include "prof/html/data.h"

#include "analysis/diagnostics/overhead.h"

enum { WARNINGS_MAX = 200, TEXT_BYTES_MAX = 2000 };

void html_data_name(struct html_data *data, const char *key, enum html_name kind,
                    const void *item) {
    size_t number = 0;
    if (item && kind == HTML_TEXT)
        number = map_add(&data->named[kind], item, strnlen(item, TEXT_BYTES_MAX), NULL) + 1;
    else if (item)
        number = map_add(&data->named[kind], &item, sizeof item, NULL) + 1;
    json_count(&data->json, key, number);
}

static const void *named(const struct html_data *data, enum html_name kind, size_t index) {
    return *(const void *const *)map_key(&data->named[kind], index);
}

static void write_warnings(struct html_data *data) {
    const struct warnings *warnings = &data->view->profile->warnings;
    size_t count = warnings_count(warnings);
    json_array(&data->json, "warnings");
    for (size_t i = 0; i < count && i <= WARNINGS_MAX; i++) {
        json_text(&data->json, NULL,
                  i < WARNINGS_MAX
                      ? scratch_keep(warnings_text(warnings, i))
                      : scratch_printf("prof's text report has %zu more warnings", count - i));
    }
    json_end(&data->json);
}

static void write_run(struct html_data *data) {
    const struct profile *profile = data->view->profile;
    const struct profile_options *options = &profile->options;
    const struct process *first = profile->processes.items[0];
    struct json *json = &data->json;
    json_object(json, "run");
    json_text(json, "version", SSRT_VERSION);
    json_text(json, "program", first->program);
    json_text(json, "command", first->command);
    json_text(json, "experiments", first->experiments);
    json_real(json, "started", (double)first->started_ns / 1e9);
    json_real(json, "overhead",
              part_is_emulated(&profile->whole) ? NAN : overhead_share(&profile->processes));
    json_text(json, "overhead_basis", overhead_basis(&profile->processes));
    json_count(json, "selected", read_options_select(&options->read));
    json_text(json, "ranks", options->runs.ranks);
    json_count(json, "windowed", options->window.set);
    const char *chosen = NULL;
    array_each (own, &data->figures->metrics)
        if (!chosen &&
            filter_keeps_metric(data->view->filter, own->metric->name, own->metric->primary))
            chosen = own->metric->name;
    json_text(json, "metric", chosen);
    json_array(json, "processes");
    array_each (process, &profile->processes)
        html_data_name(data, NULL, HTML_PROCESS, *process);
    json_end(json);
    json_end(json);
}

static void write_segments(struct html_data *data) {
    const struct segments *segments = &data->view->profile->options.read.segments;
    struct json *json = &data->json;
    json_object(json, "segments");
    json_count(json, "intervals", segments->intervals);
    json_count(json, "labels_merged", segments->labels_merged);
    json_bool(json, "uneven", segments->uneven);
    json_bool(json, "peaks_by_moment", segments->small);
    json_array(json, "labels");
    for (size_t i = 0; i < map_count(&segments->labels); i++)
        html_data_name(data, NULL, HTML_TEXT, map_key(&segments->labels, i));
    json_end(json);
    json_array(json, "marks");
    array_each (mark, &segments->marks) {
        bool last = mark == &segments->marks.items[segments->marks.count - 1];
        json_object(json, NULL);
        json_count(json, "number", mark->number);
        json_text(json, "kind", last && segments->open ? "end" : point_kind_name(mark->kind));
        html_data_name(data, "label", HTML_TEXT, mark->label);
        json_end(json);
    }
    json_end(json);
    json_end(json);
}

static void write_series(struct html_data *data) {
    const struct run_series *series = &data->view->profile->series;
    json_object(&data->json, "series");
    json_real(&data->json, "bin_seconds", series_width(series->level));
    json_count(&data->json, "processes", series->processes);
    html_table_write(
        data, "bins",
        (struct html_table){&series->rows,
                            .values = "seconds cpu mpi io mpi_basis io_basis memory calls"});
    json_end(&data->json);
}

static void write_process(struct html_data *data, const struct process *process) {
    struct json *json = &data->json;
    json_object(json, NULL);
    json_text(json, "name", show_process(process));
    json_rank(json, "rank", process->rank);
    json_text(json, "host", process->host);
    json_text(json, "ended", ending_name(process->ending));
    json_count(json, "status", process->ending_detail);
    json_end(json);
}

/* The order matters: writing one of these lists adds names to the lists after it. */
static void write_names(struct html_data *data) {
    struct json *json = &data->json;
    json_array(json, "processes");
    for (size_t i = 0; i < map_count(&data->named[HTML_PROCESS]); i++)
        write_process(data, named(data, HTML_PROCESS, i));
    json_end(json);
    json_array(json, "places");
    for (size_t i = 0; i < map_count(&data->named[HTML_PLACE]); i++) {
        const struct place *place = named(data, HTML_PLACE, i);
        json_array(json, NULL);
        html_data_name(data, NULL, HTML_FUNCTION, place->function);
        html_data_name(data, NULL, HTML_TEXT, place->file);
        json_count(json, NULL, place->line);
        json_end(json);
    }
    json_end(json);
    json_array(json, "functions");
    for (size_t i = 0; i < map_count(&data->named[HTML_FUNCTION]); i++) {
        const struct function *function = named(data, HTML_FUNCTION, i);
        json_array(json, NULL);
        html_data_name(data, NULL, HTML_TEXT, function->name);
        html_data_name(data, NULL, HTML_TEXT, function->dso);
        html_data_name(data, NULL, HTML_TEXT, function->file);
        json_count(json, NULL, function->line);
        html_data_name(data, NULL, HTML_TEXT, show_callers(function));
        json_end(json);
    }
    json_end(json);
    json_array(json, "texts");
    for (size_t i = 0; i < map_count(&data->named[HTML_TEXT]); i++)
        json_text(json, NULL, map_key(&data->named[HTML_TEXT], i));
    json_end(json);
}

char *html_data_make(const struct view *view, const struct html_figures *figures, size_t most_cells,
                     size_t *size) {
    char *text = NULL;
    FILE *out = open_memstream(&text, size);
    if (!out)
        return NULL;
    struct html_data data = {{.out = out}, view, figures, .most_cells = most_cells};
    json_object(&data.json, NULL);
    write_run(&data);
    html_options_write(&data);
    write_warnings(&data);
    write_segments(&data);
    html_table_write(
        &data, "times",
        (struct html_table){
            &view->profile->by_segment.times,
            .values = "seconds recorded=recorded_seconds mpi=mpi_seconds "
                      "startup=mpi_startup_seconds overlap=mpi_overlap_seconds cut intervals"});
    write_series(&data);
    html_findings_write(&data); /* early, because only so much source is quoted */
    html_experiments_write(&data);
    html_metrics_write(&data);
    if (figures->lanes)
        html_timeline_write(&data);
    if (view->profile->stuck)
        html_stuck_write(&data);
    html_source_write(&data);
    write_names(&data);
    json_end(&data.json);
    for (size_t kind = 0; kind < HTML_NAME_KINDS; kind++)
        map_free(&data.named[kind]);
    map_free(&data.quoted);
    bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}
