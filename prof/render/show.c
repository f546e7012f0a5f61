#include "prof/render/show.h"

#include "common/escape.h"
#include "common/text.h"

#include <math.h>

enum { PAGE_WIDTH = 100, VALUE_WIDTH = 30, CALLERS_SHOWN = 3, ROWS_SHOWN = 20 };

/* Frees `raw`. */
static char *escaped(char *raw) {
    char *text = escape_text(raw, strlen(raw));
    free(raw);
    return text;
}

void show_rule(FILE *out) {
    for (int i = 0; i < PAGE_WIDTH; i++)
        fputc('-', out);
    fputc('\n', out);
}

void show_title(FILE *out, const char *format, ...) {
    char *text = escaped(TEXT_OF_ARGUMENTS(format));
    show_rule(out);
    fprintf(out, "%s\n", text);
    show_rule(out);
    free(text);
}

void show_row(FILE *out, const char *label, const char *format, ...) {
    char *text = escaped(TEXT_OF_ARGUMENTS(format));
    size_t width = grid_width(text);
    fprintf(out, "%*s%s: %s\n", width < VALUE_WIDTH ? (int)(VALUE_WIDTH - width) : 1, "", text,
            label);
    free(text);
}

void show_row_of(FILE *out, const char *label, char *value) {
    show_row(out, label, "%s", value);
    free(value);
}

void show_summary(FILE *out, const char *what, const char *experiment) {
    char *text = escaped(memory_printf("Summary of %s data (%s)--", what, experiment));
    show_rule(out);
    fprintf(out, "%s\n", text);
    free(text);
}

void show_prose(FILE *out, const char *format, ...) {
    char *text = escaped(TEXT_OF_ARGUMENTS(format)), *rest = text;
    size_t column = 0;
    for (char *word; (word = strsep(&rest, " "));) {
        size_t width = grid_width(word);
        if (column && column + 1 + width > PAGE_WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        fprintf(out, "%s%s", column ? " " : "  ", word);
        column += width + (column ? 1 : 2);
    }
    fputc('\n', out);
    free(text);
}

void show_omitted(FILE *out, size_t shown, size_t all) {
    if (shown < all)
        fprintf(out, "  (%zu of %zu rows are shown)\n", shown, all);
}

double show_percent(double part, double whole) {
    return whole > 0 ? 100 * part / whole : 0;
}

const char *show_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

/* Three significant digits in the largest unit, each a thousand times the last, that is reached. */
static char *scaled(double value, const char *const *units) {
    for (; value >= 999.5 && units[1]; units++)
        value /= 1000;
    return memory_printf("%.*f %s", value < 9.995 ? 2 : value < 99.95, value, *units);
}

char *show_bytes(uint64_t bytes) {
    if (bytes < 1000)
        return memory_printf("%" PRIu64 "%s", bytes, bytes ? " B" : "");
    return scaled((double)bytes, (const char *[]){"B", "kB", "MB", "GB", "TB", "PB", NULL});
}

char *show_duration(double seconds) {
    return scaled(seconds * 1e9, (const char *[]){"ns", "us", "ms", "s", NULL});
}

char *show_process(const struct process *process) {
    return process->rank < 0 ? show_rank(process) : memory_printf("rank %d", process->rank);
}

char *show_rank(const struct process *process) {
    return process->rank < 0 ? memory_printf("%s", names_base(process->file))
                             : memory_printf("%d", process->rank);
}

static char *in_speedshop_form(const struct function *function, const char *file, uint32_t line) {
    return memory_printf("%s (%s: %s, %u)", function->name,
                         function->dso ? names_base(function->dso) : "?",
                         file ? names_base(file) : "?", line);
}

char *show_function(const struct function *function) {
    return in_speedshop_form(function, function->file, function->line);
}

char *show_line(const struct place *place) {
    return in_speedshop_form(place->function, place->file, place->line);
}

char *show_site(const struct place *place) {
    const struct function *function = place->function;
    if (place->file && place->line)
        return memory_printf("%s (%s:%u)", function->name, names_base(place->file), place->line);
    return memory_printf("%s (%s)", function->name,
                         function->dso ? names_base(function->dso) : "?");
}

void show_callers_row(struct grid *grid, const struct view *view, uint32_t node) {
    const struct stack_node *nodes = view->profile->stacks.nodes.items;
    struct text text = {0};
    for (int shown = 0; shown < CALLERS_SHOWN && nodes[node].caller; shown++) {
        if (strcmp(nodes[node].place->function->name, "main") == 0)
            break;
        node = nodes[node].caller;
        char *caller = show_site(nodes[node].place);
        text_add(&text, "%sfrom %s", shown ? ", " : "  ", caller);
        free(caller);
    }
    if (!text.bytes.count)
        return;
    grid_skip(grid, grid->columns.count - 1);
    grid_take(grid, text_take(&text));
}

/* A sample is coarse, but one call may take a microsecond. */
char *show_amount(const struct metric *metric, double value) {
    int digits = metric->id == METRIC_SAMPLES ? 3 : 6;
    return memory_printf("%.*f", metric_is_seconds(metric) ? digits : 0, value);
}

char *show_value(const struct view *view, double value) {
    return show_amount(&view->profile->samples, value);
}

void show_share(struct grid *grid, const struct metric *metric, double value) {
    grid_take(grid, show_amount(metric, value));
    grid_cell(grid, "%.1f%%", show_percent(value, metric->total.value));
}

size_t show_most(const struct request *request, size_t rows) {
    return request->quit.kind == QUIT_NEVER && rows > ROWS_SHOWN ? ROWS_SHOWN : rows;
}

void show_metrics(const struct view *view, FILE *out,
                  void (*print)(const struct metric_view *, FILE *)) {
    array_each (metric, &view->metrics)
        print(*metric, out);
}

static void show_extreme(struct grid *grid, double value, const struct process *process) {
    grid_cell(grid, "%.4f", value);
    if (process->rank < 0)
        grid_cell(grid, "(pid %" PRIu64 ")", process->pid);
    else
        grid_cell(grid, "(%d)", process->rank);
}

void show_spread(struct grid *grid, const struct spread *spread, const process_array *members) {
    show_extreme(grid, spread->min, members->items[spread->min_member]);
    grid_cell(grid, "%.4f", spread->mean);
    show_extreme(grid, spread->max, members->items[spread->max_member]);
}

void show_json_rank(struct json *json, const char *key, int rank) {
    json_count_if(json, key, rank >= 0, (uint64_t)rank);
}

static void json_location(struct json *json, const struct function *function, const char *file,
                          uint32_t line) {
    json_text(json, "function", function->name);
    json_text(json, "dso", function->dso ? names_base(function->dso) : NULL);
    json_text(json, "file", file);
    json_count_if(json, "line", line, line);
}

void show_json_function(struct json *json, const struct function *function) {
    json_location(json, function, function->file, function->line);
}

void show_json_place(struct json *json, const struct place *place) {
    json_location(json, place->function, place->file, place->line);
}

void show_json_stack(struct json *json, const struct view *view, uint32_t node) {
    const struct stack_node *nodes = view->profile->stacks.nodes.items;
    json_array(json, "stack");
    for (; node; node = nodes[node].caller) {
        json_object(json, NULL);
        show_json_place(json, nodes[node].place);
        json_end(json);
    }
    json_end(json);
}

void show_json_times(struct json *json, const struct view *view, const struct times *times) {
    bool mpi = view->profile->mpi.measured;
    json_real(json, "seconds", times->seconds);
    json_real(json, "recorded_seconds", times->recorded_seconds);
    json_real(json, "mpi_seconds", mpi ? times->mpi_seconds : NAN);
    json_real(json, "mpi_startup_seconds", mpi ? times->mpi_startup_seconds : NAN);
    json_real(json, "sampled", view->profile->samples.unit ? times->sampled : NAN);
}

void show_json_spread(struct json *json, const char *key, const struct spread *spread,
                      const process_array *members) {
    if (!members->count) {
        json_null(json, key);
        return;
    }
    json_object(json, key);
    json_real(json, "min", spread->min);
    json_real(json, "mean", spread->mean);
    json_real(json, "max", spread->max);
    show_json_rank(json, "min_rank", members->items[spread->min_member]->rank);
    show_json_rank(json, "max_rank", members->items[spread->max_member]->rank);
    json_end(json);
}
