#include "prof/html/data.h"

#include "analysis/diagnostics/overhead.h"
#include "prof/render/show.h"

enum { WARNINGS_MAX = 200, TEXT_BYTES_MAX = 2000 };

void html_data_name(struct html_data *data, const char *key, enum sheet_type type,
                    const void *item) {
    size_t number = 0;
    if (item && type == SHEET_TEXT)
        number = map_add(&data->named[type], item, strnlen(item, TEXT_BYTES_MAX), NULL) + 1;
    else if (item)
        number = map_add(&data->named[type], &item, sizeof item, NULL) + 1;
    json_count(&data->json, key, number);
}

static const void *named(const struct html_data *data, enum sheet_type type, size_t index) {
    return *(const void *const *)map_key(&data->named[type], index);
}

static void write_warnings(struct html_data *data) {
    const struct warnings *warnings = &data->view->profile->warnings;
    size_t count = warnings_count(warnings);
    json_array(&data->json, "warnings");
    for (size_t i = 0; i < count && i <= WARNINGS_MAX; i++) {
        char *text = i < WARNINGS_MAX
                         ? warnings_text(warnings, i)
                         : memory_printf("prof's text report has %zu more warnings", count - i);
        json_text(&data->json, NULL, text);
        free(text);
    }
    json_end(&data->json);
}

static void write_run(struct html_data *data) {
    const struct profile *profile = data->view->profile;
    const struct profile_options *options = &data->view->request->profile;
    const struct process *first = profile->processes.items[0];
    struct json *json = &data->json;
    json_object(json, "run");
    json_text(json, "version", SSRT_VERSION);
    json_text(json, "program", first->program);
    json_text(json, "command", first->command);
    json_text(json, "experiments", first->experiments);
    json_real(json, "started", (double)first->started_ns / 1e9);
    json_real(json, "overhead", overhead_share(&profile->processes));
    json_text(json, "library", profile->mpi.library);
    json_count(json, "several_threads", profile->mpi.several_threads);
    json_count(json, "selected", read_options_select(&options->read));
    json_text(json, "phase", options->read.phase);
    json_text(json, "ranks", options->runs.ranks);
    json_count(json, "windowed", options->window.set);
    json_text(json, "metric",
              data->view->metrics.count ? data->view->metrics.items[0]->metric->name : NULL);
    json_array(json, "processes");
    array_each (process, &profile->processes)
        html_data_name(data, NULL, SHEET_PROCESS, *process);
    json_end(json);
    json_array(json, "members");
    array_each (process, &profile->mpi.members)
        html_data_name(data, NULL, SHEET_PROCESS, *process);
    json_end(json);
    json_end(json);
}

static void write_slicing(struct html_data *data) {
    const struct slicing *slicing = &data->slices->slicing;
    struct json *json = &data->json;
    json_object(json, "slicing");
    json_count(json, "intervals", slicing->intervals);
    json_count(json, "labels_merged", slicing->labels_merged);
    json_count(json, "peer_group", UINT64_C(1) << data->slices->peer_shift);
    json_count(json, "peaks_by_moment", data->slices->peaks_by_moment);
    json_array(json, "labels");
    array_each (label, &slicing->labels)
        html_data_name(data, NULL, SHEET_TEXT, *label);
    json_end(json);
    json_array(json, "marks");
    array_each (mark, &slicing->marks) {
        bool last = mark == &slicing->marks.items[slicing->marks.count - 1];
        json_object(json, NULL);
        json_count(json, "number", mark->number);
        json_text(json, "kind", last && slicing->open ? "end" : point_kind_name(mark->kind));
        html_data_name(data, "label", SHEET_TEXT, mark->label);
        json_end(json);
    }
    json_end(json);
    json_end(json);
}

static void write_process(struct html_data *data, const struct process *process) {
    struct json *json = &data->json;
    char *name = show_process(process);
    json_object(json, NULL);
    json_text(json, "name", name);
    show_json_rank(json, "rank", process->rank);
    json_text(json, "host", process->host);
    json_text(json, "ended", ending_name(process->ending));
    json_count(json, "status", process->ending_detail);
    json_end(json);
    free(name);
}

/* Each list adds to those after it. */
static void write_names(struct html_data *data) {
    struct json *json = &data->json;
    json_array(json, "processes");
    for (size_t i = 0; i < map_count(&data->named[SHEET_PROCESS]); i++)
        write_process(data, named(data, SHEET_PROCESS, i));
    json_end(json);
    json_array(json, "places");
    for (size_t i = 0; i < map_count(&data->named[SHEET_PLACE]); i++) {
        const struct place *place = named(data, SHEET_PLACE, i);
        json_array(json, NULL);
        html_data_name(data, NULL, SHEET_FUNCTION, place->function);
        html_data_name(data, NULL, SHEET_TEXT, place->file);
        json_count(json, NULL, place->line);
        json_end(json);
    }
    json_end(json);
    json_array(json, "functions");
    for (size_t i = 0; i < map_count(&data->named[SHEET_FUNCTION]); i++) {
        const struct function *function = named(data, SHEET_FUNCTION, i);
        json_array(json, NULL);
        html_data_name(data, NULL, SHEET_TEXT, function->name);
        html_data_name(data, NULL, SHEET_TEXT, function->dso);
        html_data_name(data, NULL, SHEET_TEXT, function->file);
        json_count(json, NULL, function->line);
        json_end(json);
    }
    json_end(json);
    json_array(json, "texts");
    for (size_t i = 0; i < map_count(&data->named[SHEET_TEXT]); i++)
        json_text(json, NULL, map_key(&data->named[SHEET_TEXT], i));
    json_end(json);
}

char *html_data_make(const struct view *view, size_t *size) {
    char *text = NULL;
    FILE *out = open_memstream(&text, size);
    if (!out)
        return NULL;
    const struct slices *slices = view->profile->slices;
    struct html_data data = {
        .json.out = out, .view = view, .slices = slices, .lanes = slices->lanes};
    json_object(&data.json, NULL);
    write_run(&data);
    write_warnings(&data);
    write_slicing(&data);
    html_sheets_write(&data);
    if (data.lanes)
        html_timeline_write(&data);
    if (view->profile->stuck)
        html_stuck_write(&data);
    html_source_write(&data);
    write_names(&data);
    json_end(&data.json);
    for (size_t type = 0; type <= SHEET_PROCESS; type++)
        map_free(&data.named[type]);
    map_free(&data.quoted);
    bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}
