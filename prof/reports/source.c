/* Prints the source around a metric's lines, file by file, starting with the costliest line's. */
#include "common/order.h"
#include "prof/reports/reports.h"
#include "prof/reports/source_file.h"

#include <errno.h>

enum { CONTEXT = 3 };

struct mark {
    uint32_t line;
    double value;
};

struct source {
    const char *path;
    ARRAY(struct mark) marks;
};

static int compare_marks(const void *left, const void *right) {
    const struct mark *a = left, *b = right;
    return ORDER(a->line, b->line) ?: ORDER(a->value, b->value);
}

static void print_excerpts(const struct metric_lists *lists, const struct source *source,
                           FILE *file, FILE *out) {
    struct grid grid = {0};
    grid_columns(&grid, "%s|%%|line|<source", lists->metric->heading);
    const struct mark *next = source->marks.items, *end = next + source->marks.count;
    uint64_t until = 0, shown = 0;
    char text[SOURCE_FILE_LINE_BYTES];
    for (uint64_t line = 1; (next < end || line <= until) && source_file_line(file, text); line++) {
        if (line > until && line + CONTEXT < next->line)
            continue;
        if (shown && line > shown + 1) {
            grid_skip(&grid, 2);
            grid_cell(&grid, "...");
            grid_end_row(&grid);
        }
        double value = 0;
        for (; next < end && next->line == line; next++, until = line + CONTEXT)
            value += next->value;
        if (value > 0) {
            grid_text(&grid, show_amount(lists->metric, value));
            grid_cell(&grid, "%.1f", show_percent(value, lists->metric->total.value));
        } else {
            grid_skip(&grid, 2);
        }
        grid_cell(&grid, "%" PRIu64, shown = line);
        grid_cell(&grid, "%s", text);
    }
    grid_print(&grid, out);
}

static void print_source(const struct metric_lists *lists, const struct source *source,
                         uint64_t started_ns, FILE *out) {
    bool changed;
    if (*source->path == '<') /* Python's name for code without a file, such as <frozen abc> */
        return;
    FILE *file = source_file_open(source->path, started_ns, &changed);
    if (!file) {
        show_prose(out, "%s cannot be read (%s).", source->path, strerror(errno));
        return;
    }
    show_prose(out, "%s", source->path);
    if (changed)
        show_prose(out, "This file was changed after the run started: its lines may have moved.");
    print_excerpts(lists, source, file, out);
    fclose(file);
}

void source_text(const struct metric_lists *lists, FILE *out) {
    uint64_t started_ns = lists->report->profile->processes.items[0]->started_ns;
    ARRAY(struct source) sources = {0};
    struct map index = {0};
    rows_each (const struct metric_row, row, &lists->lines.rows) {
        const struct place *place = row->keys.site;
        if (!place->file || !place->line)
            continue;
        size_t at = map_add(&index, place->file, strlen(place->file), NULL);
        struct source *source = array_entry(&sources, at);
        source->path = place->file;
        array_push(&source->marks, {place->line, row->exclusive});
    }
    bool samples = lists->metric->sampled;
    show_title(out, "Annotated source%s%s", samples ? "" : ", by ",
               samples ? "" : lists->metric->title);
    if (!sources.count && (samples || lists->lines.rows.count))
        show_prose(out, "No %s has a source line; compile with -g.", samples ? "sample" : "site");
    array_each (source, &sources) {
        if (source > sources.items)
            fputc('\n', out);
        array_sort(&source->marks, compare_marks);
        print_source(lists, source, started_ns, out);
        array_free(&source->marks);
    }
    array_free(&sources);
    map_free(&index);
}
