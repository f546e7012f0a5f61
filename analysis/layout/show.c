#include "analysis/layout/show.h"

#include "analysis/model/results.h"
#include "common/escape.h"
#include "common/text.h"

enum { PAGE_WIDTH = 100, VALUE_WIDTH = 30 };

/* Takes over `raw`. */
static char *escaped(char *raw) {
    scratch_keep(raw);
    return (char *)scratch_keep(escape_text(raw, strlen(raw)));
}

void show_rule(FILE *out) {
    for (int i = 0; i < PAGE_WIDTH; i++)
        fputc('-', out);
    fputc('\n', out);
}

void show_title(FILE *out, const char *format, ...) {
    show_rule(out);
    fprintf(out, "%s\n", escaped(TEXT_OF_ARGUMENTS(format)));
    show_rule(out);
}

void show_summary(FILE *out, const char *what, const char *experiment) {
    show_rule(out);
    fprintf(out, "%s\n", escaped(memory_printf("Summary of %s data (%s)--", what, experiment)));
}

void show_row(FILE *out, const char *label, const char *format, ...) {
    const char *text = escaped(TEXT_OF_ARGUMENTS(format));
    size_t width = grid_width(text);
    fprintf(out, "%*s%s: %s\n", width < VALUE_WIDTH ? (int)(VALUE_WIDTH - width) : 1, "", text,
            label);
}

void show_prose(FILE *out, const char *format, ...) {
    char *rest = escaped(TEXT_OF_ARGUMENTS(format));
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
}

void show_omitted(FILE *out, size_t shown, size_t all) {
    if (shown < all)
        fprintf(out, "  (%zu of %zu row%s %s shown)\n", shown, all, show_plural(all),
                shown == 1 || all == 1 ? "is" : "are");
}

bool show_is_zero(double value, int digits, double total) {
    return fabs(value) < 0.5 * pow(10, -digits) && show_percent(value, total) < 0.05;
}

void show_zeros(FILE *out, size_t count, double seconds) {
    if (count)
        fprintf(out, "  and %zu more%s, which -quit 0%% lists\n", count,
                seconds > 0
                    ? scratch_printf(" (%s%s)", show_duration(seconds), count > 1 ? " in all" : "")
                    : "");
}

const char *show_part(double part, double whole) {
    double percent = show_percent(part, whole);
    return percent >= 99.5 && part < whole ? "over 99%" : scratch_printf("%.0f%%", percent);
}

void show_warning(FILE *out, const struct warnings *warnings, const char *prefix, size_t index) {
    fprintf(out, "%s%s\n", prefix, escaped(warnings_text(warnings, index)));
}

void show_warnings(FILE *out, const struct warnings *warnings, const char *prefix, size_t most) {
    for (size_t i = 0; i < warnings_count(warnings) && i < most; i++)
        show_warning(out, warnings, prefix, i);
    if (warnings_count(warnings) > most)
        fprintf(out, "%sin %zu more ways, which -json lists\n", prefix,
                warnings_count(warnings) - most);
}

double show_percent(double part, double whole) {
    return whole > 0 ? 100 * part / whole : 0;
}

const char *show_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

/* Three significant digits, in the largest unit that the value reaches. Each unit is a thousand
 * times the one before. */
static const char *scaled(double value, const char *const *units) {
    for (; value >= 999.5 && units[1]; units++)
        value /= 1000;
    return scratch_printf("%.*f %s", value < 9.995 ? 2 : value < 99.95, value, *units);
}

const char *show_bytes(uint64_t bytes) {
    if (bytes < 1000)
        return scratch_printf("%" PRIu64 "%s", bytes, bytes ? " B" : "");
    return scaled((double)bytes, (const char *[]){"B", "kB", "MB", "GB", "TB", "PB", NULL});
}

const char *show_duration(double seconds) {
    return scaled(seconds * 1e9, (const char *[]){"ns", "us", "ms", "s", NULL});
}

const char *show_briefly(const char *text) {
    enum { HEAD = 40, TAIL = 30 };
    size_t head = HEAD, length = strlen(text), tail = length - TAIL;
    if (length <= HEAD + TAIL + strlen("..."))
        return text;
    while (head && (text[head] & 0xc0) == 0x80)
        head--;
    while ((text[tail] & 0xc0) == 0x80)
        tail++;
    return scratch_printf("%.*s...%s", (int)head, text, text + tail);
}

const char *show_process(const struct process *process) {
    return process->rank < 0 ? show_rank(process) : scratch_printf("rank %d", process->rank);
}

const char *show_rank(const struct process *process) {
    return process->rank < 0 ? names_base(process->file) : scratch_printf("%d", process->rank);
}

static const char *dso_of(const struct function *function) {
    return function->dso ? names_base(function->dso) : "?";
}

static const char *lines_of(const struct place *place) {
    const char *lines = !place->last_line ? scratch_printf("%u", place->line)
                        : place->last_line == place->line
                            ? scratch_printf("~%u", place->line)
                            : scratch_printf("%u-%u", place->line, place->last_line);
    return place->number ? scratch_printf("%s#%u", lines, place->number) : lines;
}

const char *show_position(const struct place *place) {
    return scratch_printf("%s:%s", names_base(place->file), lines_of(place));
}

const char *show_line(const struct place *place) {
    return scratch_printf("%s (%s: %s, %s)", place->function->name, dso_of(place->function),
                          place->file ? names_base(place->file) : "?", lines_of(place));
}

const char *show_function(const struct function *function) {
    return show_line(&(struct place){function, function->file, .line = function->line});
}

const char *show_callers(const struct function *function) {
    caller_array callers = function_callers(function);
    if (!callers.count)
        return NULL;
    const struct function *second = callers.count > 1 ? callers.items[1].function : NULL;
    const char *text = scratch_printf(
        "from %s%s", callers.items[0].function->name,
        callers.count > 2    ? scratch_printf(" or %zu others", callers.count - 1)
        : callers.count == 2 ? scratch_printf(" or %s", second ? second->name : "elsewhere")
                             : "");
    array_free(&callers);
    return text;
}

const char *show_name(const struct function *function) {
    const char *callers = show_callers(function);
    return callers ? scratch_printf("%s (%s)", function->name, callers) : function->name;
}

const char *show_frame(const struct place *place) {
    const struct function *function = place->function;
    if (place->file && place->line)
        return scratch_printf("%s (%s)", function->name, show_position(place));
    return function->unnamed ? function->name
                             : scratch_printf("%s (%s)", function->name, dso_of(function));
}

const char *show_site(const struct place *place) {
    return place->function->unnamed && !place->line ? show_name(place->function)
                                                    : show_frame(place);
}

const char *show_call(const struct call_site *site) {
    const struct place *place = site->place;
    if (place->file && place->line)
        return scratch_printf("%s at %s", site->call, show_position(place));
    return scratch_printf("%s in %s", site->call, show_name(place->function));
}

const char *show_call_beside(const struct call_site *site, const struct call_site *named) {
    const char *text = show_call(site);
    if (strcmp(text, show_call(named)) == 0)
        return NULL;
    const struct function *function = site->place->function;
    bool same = !site->place->line && function->dso && function == named->place->function;
    return same ? scratch_printf("%s there", site->call) : text;
}

const char *show_point(const struct point *point) {
    return point->label
               ?: scratch_printf("point %u (%s)", point->number, point_kind_name(point->kind));
}

const char *show_phase(const struct phase *phase) {
    return phase->label
               ?: scratch_printf("(from point %" PRIu64 ", %s)", phase->point, phase->kind);
}

/* A sample is coarse, but a single call may take a microsecond. */
static int digits_of(const struct metric *metric) {
    return !metric_is_seconds(metric) ? 0 : metric->sampled ? 3 : 6;
}

const char *show_amount(const struct metric *metric, double value) {
    return scratch_printf("%.*f", digits_of(metric), value);
}

bool show_amount_is_zero(const struct metric *metric, double value) {
    return show_is_zero(value, digits_of(metric), metric->total.value);
}

const char *show_sampling_errors(const struct metric *metric) {
    return scratch_printf(
        "With %" PRIu64
        " sample%s, a share of 50%% may be off by %.1f points, 10%% by %.1f and 1%% by %.1f.",
        metric->total.count, show_plural(metric->total.count),
        100 * metric_share_error(metric, 0.5), 100 * metric_share_error(metric, 0.1),
        100 * metric_share_error(metric, 0.01));
}

void show_share(struct grid *grid, const struct metric *metric, double value) {
    grid_text(grid, show_amount(metric, value));
    grid_cell(grid, "%.1f%%", show_percent(value, metric->total.value));
}

static void show_extreme(struct grid *grid, double value, const struct process *process) {
    grid_cell(grid, "%.4f", value);
    if (process->rank < 0)
        grid_cell(grid, "(pid %" PRIu64 ")", process->pid);
    else
        grid_cell(grid, "(%d)", process->rank);
}

void show_spread(struct grid *grid, const struct spread *spread) {
    if (!spread->least) {
        grid_skip(grid, 5);
        return;
    }
    show_extreme(grid, spread->min, spread->least);
    grid_cell(grid, "%.4f", spread->mean);
    show_extreme(grid, spread->max, spread->most);
}

void show_below(struct grid *grid, const char *format, ...) {
    grid_skip(grid, grid->columns.count - 1);
    grid_text(grid, scratch_keep(TEXT_OF_ARGUMENTS(format)));
}
