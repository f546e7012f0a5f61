/* The run over time: the means over the processes in each bin. */
#include "analysis/diagnostics/trends.h"
#include "common/text.h"
#include "prof/reports/reports.h"

#include <langinfo.h>
#include <locale.h>

enum { LINE_MAX_MARKS = 67, LABEL_GAP = 10 };

/* What is not known is NAN, as is all of a bin in which nothing was selected. */
struct bin_row {
    struct row_keys keys;
    double seconds, cpu, mpi, io, rss_bytes, mpi_calls;
};

// clang-format off
static const struct shape shape = SHAPE(bin_row,
    COLUMN(bin_row, seconds, SECONDS, KEY),
    COLUMN(bin_row, cpu, REAL, FIRST),
    COLUMN(bin_row, mpi, REAL, FIRST),
    COLUMN(bin_row, io, REAL, FIRST),
    COLUMN(bin_row, rss_bytes, REAL, FIRST),
    COLUMN(bin_row, mpi_calls, REAL, FIRST));
// clang-format on

/* Further digits would be noise. */
static double ratio(double sum, double basis) {
    return basis > 0 ? round(sum / basis * 1e6) / 1e6 : NAN;
}

/* Returns a table with a row for every `group` bins. */
static struct table bin_table(const struct run_series *series, size_t group) {
    struct series_row sums[SERIES_BINS] = {0};
    rows_each (const struct series_row, row, &series->rows.rows)
        series_sum(&sums[(row->bin - series->first) / group], row);
    struct table table = table_make(&shape, "seconds");
    for (size_t i = 0; i * group < series_count(series); i++) {
        const struct series_row *sum = &sums[i];
        table_add(&table,
                  &(struct bin_row){.seconds = (double)(series->first + i * group) *
                                               series_width(series->level),
                                    ratio(sum->cpu, sum->seconds),
                                    ratio(sum->mpi, sum->mpi_basis),
                                    ratio(sum->io, sum->io_basis),
                                    sum->memory > 0 ? round(ratio(sum->memory, sum->seconds)) : NAN,
                                    ratio(sum->calls, sum->mpi_basis)});
    }
    return table;
}

static bool locale_is_utf8(void) {
    locale_t locale = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    bool is_utf8 = locale && strcmp(nl_langinfo_l(CODESET, locale), "UTF-8") == 0;
    if (locale)
        freelocale(locale);
    return is_utf8;
}

/* The first mark is for what rounds to zero, and the last for the top of the scale. */
enum { MARKS = 9 };
static const char *const block_marks[MARKS] = {"_",      "\u2581", "\u2582", "\u2583", "\u2584",
                                               "\u2585", "\u2586", "\u2587", "\u2588"};
static const char *const ascii_marks[MARKS] = {"_", ".", ":", "-", "=", "+", "*", "%", "#"};

static const char *show_share_of_time(double share) {
    return scratch_printf("%.0f%%", 100 * share);
}

static const char *show_memory(double bytes) {
    return show_bytes((uint64_t)fmin(bytes, 0x1p63));
}

static const char *show_calls(double rate) {
    return rate >= 1e6   ? scratch_printf("%.1fM", rate / 1e6)
           : rate >= 1e4 ? scratch_printf("%.0fk", rate / 1e3)
                         : scratch_printf("%.*f", rate < 9.95, rate);
}

static const struct line {
    const char *title, *column;
    const char *(*show)(double value);
    const char *experiment; /* that measures it, unless all do */
} lines[] = {
    {"CPU", "cpu", show_share_of_time, NULL},       {"in MPI", "mpi", show_share_of_time, "-mpi"},
    {"in I/O", "io", show_share_of_time, "-io"},    {"memory", "rss_bytes", show_memory, NULL},
    {"MPI calls/s", "mpi_calls", show_calls, NULL},
};

/* Adds a sparkline, unless none of its values is known. `whole` is the row for all bins. */
static bool add_line(struct grid *grid, const struct line *line, const struct table *table,
                     const void *whole, const char *const marks[MARKS]) {
    const struct column *column = shape_column(&shape, line->column);
    if (!isfinite(CELL(double, whole, column)))
        return false;
    double top = 0;
    array_each (row, &table->rows)
        top = fmax(top, CELL(double, *row, column));
    /* A share's scale ends at a whole number of cores, which its noise may exceed a little. */
    if (line->show == show_share_of_time)
        top = fmax(ceil(top - 0.25), 1);
    struct text text = {0};
    array_each (row, &table->rows) {
        double value = CELL(double, *row, column), height = top > 0 ? fmin(value / top, 1) : 0;
        text_add(&text, "%s",
                 !isfinite(value) ? " " : marks[lround(fmax(height, 0) * (MARKS - 1))]);
    }
    grid_text(grid, line->title);
    grid_text(grid, line->show(CELL(double, whole, column)));
    grid_text(grid, line->show(top));
    grid_text(grid, scratch_keep(text_take(&text)));
    return true;
}

/* The least of 1, 2, 5, 10, 20 and so on, or of their fractions, that is at least `least`. */
static double round_step(double least) {
    double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

/* Each label starts with a bar, under the mark that holds its time. */
static void add_axis(struct grid *grid, double start, double width, size_t marks) {
    struct text text = {0};
    double step = round_step(fmin(LABEL_GAP, (double)marks) * width);
    int digits = (int)fmax(-floor(log10(step) + 1e-9), 0);
    for (uint64_t i = (uint64_t)ceil(start / step - 1e-9);; i++) {
        size_t at = (size_t)fmax(((double)i * step - start) / width + 1e-9, 0);
        const char *label = scratch_printf("|%.*f", digits, (double)i * step);
        if (at + strlen(label) > LINE_MAX_MARKS || at > marks)
            break;
        if (at >= text.bytes.count)
            text_add(&text, "%*s%s ", (int)(at - text.bytes.count), "", label);
    }
    if (text.bytes.count)
        text.bytes.items[--text.bytes.count] = '\0';
    grid_text(grid, "seconds");
    grid_skip(grid, 2);
    grid_text(grid, scratch_keep(text_take(&text)));
}

void series_text(const struct report *report, FILE *out) {
    const struct run_series *series = &report->profile->series;
    if (!series->processes)
        return;
    size_t group = (series_count(series) + LINE_MAX_MARKS - 1) / LINE_MAX_MARKS;
    double width = series_width(series->level);
    struct table table = bin_table(series, group), whole = bin_table(series, SERIES_BINS);
    const char *const *marks = locale_is_utf8() ? block_marks : ascii_marks;
    show_title(out, "Over time%s",
               series->processes > 1
                   ? scratch_printf(", as means over %zu processes", series->processes)
                   : "");
    struct grid grid = {0};
    struct text absent = {0}, ramp = {0};
    grid_columns(&grid, "<|mean|top|<");
    for (const struct line *line = lines; line < lines + sizeof lines / sizeof *lines; line++)
        if (!add_line(&grid, line, &table, whole.rows.items[0], marks) && line->experiment)
            text_add(&absent, "%sssrun %s would add the time %s.", absent.bytes.count ? " " : "",
                     line->experiment, line->title);
    add_axis(&grid, (double)series->first * width, (double)group * width, table.rows.count);
    grid_print(&grid, out);
    for (size_t i = 0; i < MARKS; i++)
        text_add(&ramp, "%s", marks[i]);
    bool has_gaps = false;
    rows_each (const struct bin_row, row, &table.rows)
        has_gaps |= isnan(row->cpu);
    show_prose(out, "Each mark stands for %s. From zero to its line's top, the marks are %s",
               show_duration((double)group * width), scratch_keep(text_take(&ramp)));
    if (has_gaps)
        show_prose(out, "A blank is time that was not selected or not recorded.");
    if (absent.bytes.count)
        show_prose(out, "%s", scratch_keep(text_take(&absent)));
    struct findings findings = {0};
    series_findings(report->profile, &report->profile->whole, &findings);
    findings_print(&findings, out);
    table_free(&table);
    table_free(&whole);
}

void series_json(const struct report *report, struct json *json) {
    const struct run_series *series = &report->profile->series;
    struct table table = bin_table(series, 1);
    json_object(json, "series");
    json_real(json, "bin_seconds", series->processes ? series_width(series->level) : NAN);
    for (const struct column *column = shape.columns; column->name; column++) {
        json_array(json, column->name);
        array_each (row, &table.rows)
            json_real(json, NULL, CELL(double, *row, column));
        json_end(json);
    }
    json_end(json);
    table_free(&table);
}

void series_csv(const struct report *report, FILE *out) {
    static const struct list list = {0};
    struct table table = bin_table(&report->profile->series, 1);
    listing_csv(listing_of(&report->view, &list, &table), true, out);
    table_free(&table);
}

void series_check(const struct run_series *series, struct warnings *warnings) {
    if (series->lacking && series->processes)
        warnings_add(warnings, "-series leaves out %zu process%s whose files have no series",
                     series->lacking, series->lacking > 1 ? "es" : "");
    else if (series->lacking)
        warnings_add(warnings, "-series: these files have no series, as those of release 0.1.0 do "
                               "not; measure again with this release's ssrun");
    else if (!series->processes)
        warnings_add(warnings, "-series: nothing was recorded in the selected time");
}
