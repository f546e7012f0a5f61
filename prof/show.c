#include "prof/show.h"

#include "common/escape.h"
#include "common/text.h"

#include <math.h>

enum { PAGE_WIDTH = 100, VALUE_WIDTH = 30 };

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
    size_t width = table_width(text);
    fprintf(out, "%*s%s: %s\n", width < VALUE_WIDTH ? (int)(VALUE_WIDTH - width) : 1, "", text,
            label);
    free(text);
}

void show_prose(FILE *out, const char *format, ...) {
    char *text = escaped(TEXT_OF_ARGUMENTS(format)), *rest = text;
    size_t column = 0;
    for (char *word; (word = strsep(&rest, " "));) {
        size_t width = table_width(word);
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

char *show_value(const struct view *view, double value) {
    return memory_printf("%.*f", samples_are_seconds(&view->profile->samples) ? 3 : 0, value);
}

const char *show_unit(const struct view *view) {
    return samples_are_seconds(&view->profile->samples) ? "secs" : "counts";
}

void show_share(struct table *table, const struct view *view, double value) {
    table_take(table, show_value(view, value));
    table_cell(table, "%.1f%%", show_percent(value, view->profile->samples.total.value));
}

static void show_extreme(struct table *table, double value, const struct process *process) {
    table_cell(table, "%.4f", value);
    if (process->rank < 0)
        table_cell(table, "(pid %" PRIu64 ")", process->pid);
    else
        table_cell(table, "(%d)", process->rank);
}

void show_spread(struct table *table, const struct spread *spread, const process_array *members) {
    show_extreme(table, spread->min, members->items[spread->min_member]);
    table_cell(table, "%.4f", spread->mean);
    show_extreme(table, spread->max, members->items[spread->max_member]);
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
