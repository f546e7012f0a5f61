/* A scaling study as one HTML page, with SVG charts and no script. */
#include "analysis/layout/show.h"
#include "common/escape.h"
#include "tools/sscompare/scaling_tables.h"

enum { WIDTH = 480, HEIGHT = 320, LEFT = 52, RIGHT = 456, TOP = 16, BOTTOM = 272 };
enum { TICKS_MAX = 6, LABEL_GAP = 36, LINES_MAX = 6 };

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<style>\n"
    ":root { color-scheme: light dark; --rule: #8884 }\n"
    "body { font: 15px/1.5 system-ui, sans-serif; max-width: 1040px; margin: auto; padding: 16px "
    "}\n"
    "h1 { font-size: 22px } h2 { font-size: 17px; margin-top: 28px }\n"
    ".warning { border-left: 3px solid #d9822b; padding-left: 8px } .note { opacity: .75 }\n"
    "main { display: flex; flex-wrap: wrap; gap: 24px; align-items: end }\n"
    "figure { flex: 1 1 340px; margin: 0 }\n"
    "figcaption b { display: block } figcaption span { margin-right: 12px; display: inline-block "
    "}\n"
    "svg { width: 100% } text { font-size: 12px; fill: currentColor } line { stroke: var(--rule) "
    "}\n"
    "polyline { fill: none; stroke: var(--c); stroke-width: 2 } circle { fill: var(--c) }\n"
    "i { display: inline-block; width: 16px; margin: 4px; border-top: 3px solid var(--c) }\n"
    ".c0 { --c: #888; stroke-dasharray: 5 4 } .c0 circle { fill: none } .c1 { --c: #2a76d2 }\n"
    ".c2 { --c: #d9822b } .c3 { --c: #1b9e77 } .c4 { --c: #b660cd } .c5 { --c: #d1495b }\n"
    "div { overflow-x: auto } table { border-collapse: collapse }\n"
    "th, td { padding: 2px 10px; border-bottom: 1px solid var(--rule); text-align: right;\n"
    "  white-space: pre; font-variant-numeric: tabular-nums }\n"
    ".left { text-align: left }\n"
    "</style>\n";

/* A figure of each size. `offset` is that of a double in struct size, or 0 for the constant 1. */
struct line {
    const char *title;
    size_t offset;
};

struct chart {
    const char *title;
    bool percent, logarithmic;
    struct line lines[LINES_MAX]; /* the first is the ideal */
};

static void print_escaped(FILE *out, const char *text) {
    for (text = scratch_keep(escape_text(text, strlen(text))); *text; text++) {
        if (strchr("&<>\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
    }
}

/* `tag` may have attributes after a space. */
static void print_element(FILE *out, const char *tag, const char *text) {
    fprintf(out, "<%s>", tag);
    print_escaped(out, text);
    fprintf(out, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

static double value_of(const struct line *line, const struct size *size) {
    return line->offset ? *(const double *)((const char *)size + line->offset) : 1;
}

/* The axis of the cores is logarithmic. Sizes that all have the same cores are spaced evenly. */
static double x_of(const struct scaling *scaling, const struct size *size) {
    double most = scaling_largest(scaling)->ideal_speedup;
    double part = most > 1
                      ? log(size->ideal_speedup) / log(most)
                      : (double)(size - scaling->sizes.items) / (double)(scaling->sizes.count - 1);
    return LEFT + part * (RIGHT - LEFT);
}

/* The values at the ends of the vertical axis, and between its ticks. On a logarithmic axis they
 * are exponents of two. */
struct axis {
    bool logarithmic;
    double low, high, step;
};

static double on_axis(const struct axis *axis, double value) {
    return axis->logarithmic ? log2(value) : value;
}

static struct axis axis_of(const struct scaling *scaling, const struct chart *chart) {
    struct axis axis = {chart->logarithmic, 0, 1, .step = chart->logarithmic ? 1 : 0.25};
    for (const struct line *line = chart->lines; line < chart->lines + LINES_MAX; line++) {
        array_each (size, &scaling->sizes) {
            double value = on_axis(&axis, value_of(line, size));
            axis.low = isfinite(value) ? fmin(axis.low, value) : axis.low;
            axis.high = isfinite(value) ? fmax(axis.high, value) : axis.high;
        }
    }
    while (axis.high - axis.low > TICKS_MAX * axis.step)
        axis.step *= 2;
    axis.low = floor(axis.low / axis.step) * axis.step;
    axis.high = ceil(axis.high / axis.step) * axis.step;
    return axis;
}

static double y_of(const struct axis *axis, double position) {
    return BOTTOM - (position - axis->low) / (axis->high - axis->low) * (BOTTOM - TOP);
}

static const char *show_value(const struct chart *chart, double value) {
    return chart->percent ? scratch_printf("%.4g%%", round(1000 * value) / 10)
                          : scratch_printf("%g", round(1000 * value) / 1000);
}

static void print_axes(const struct scaling *scaling, const struct chart *chart,
                       const struct axis *axis, FILE *out) {
    for (int tick = 0; axis->low + tick * axis->step <= axis->high; tick++) {
        double position = axis->low + tick * axis->step, y = y_of(axis, position);
        fprintf(out,
                "<line x1=\"%d\" x2=\"%d\" y1=\"%.1f\" y2=\"%.1f\"/>"
                "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
                LEFT, RIGHT, y, y, LEFT - 8, y + 4,
                show_value(chart, axis->logarithmic ? exp2(position) : position));
    }
    double labelled = -LABEL_GAP;
    array_each (size, &scaling->sizes) {
        if (x_of(scaling, size) < labelled + LABEL_GAP)
            continue;
        labelled = x_of(scaling, size);
        fprintf(out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n", labelled,
                BOTTOM + 18, scaling_label(scaling, size));
    }
    fprintf(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s</text>\n", (LEFT + RIGHT) / 2,
            BOTTOM + 38, scaling_axis(scaling));
}

static void print_line(const struct scaling *scaling, const struct chart *chart,
                       const struct axis *axis, const struct line *line, FILE *out) {
    fprintf(out, "<g class=\"c%td\"><polyline points=\"", line - chart->lines);
    array_each (size, &scaling->sizes)
        if (isfinite(on_axis(axis, value_of(line, size))))
            fprintf(out, "%.1f,%.1f ", x_of(scaling, size),
                    y_of(axis, on_axis(axis, value_of(line, size))));
    fputs("\"/>\n", out);
    array_each (size, &scaling->sizes) {
        double value = value_of(line, size);
        if (isfinite(on_axis(axis, value)))
            fprintf(
                out,
                "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"4\"><title>%s at %s: %s</title></circle>\n",
                x_of(scaling, size), y_of(axis, on_axis(axis, value)), line->title,
                scaling_label(scaling, size), show_value(chart, value));
    }
    fputs("</g>\n", out);
}

static void print_chart(const struct scaling *scaling, const struct chart *chart, FILE *out) {
    struct axis axis = axis_of(scaling, chart);
    fprintf(out, "<figure><figcaption><b>%s</b>", chart->title);
    for (int i = 0; i < LINES_MAX && chart->lines[i].title; i++)
        fprintf(out, "<span class=\"c%d\"><i></i>%s</span>", i, chart->lines[i].title);
    fprintf(out, "</figcaption>\n<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n",
            WIDTH, HEIGHT, chart->title);
    print_axes(scaling, chart, &axis, out);
    for (int i = 0; i < LINES_MAX && chart->lines[i].title; i++)
        print_line(scaling, chart, &axis, &chart->lines[i], out);
    fputs("</svg></figure>\n", out);
}

static void print_charts(const struct scaling *scaling, FILE *out) {
    static const enum factor drawn[] = {FACTOR_COMPUTATION, FACTOR_LOAD_BALANCE,
                                        FACTOR_COMMUNICATION, FACTOR_THREADS};
    struct chart speedup = {scaling->plan->weak ? "Scaled speed-up" : "Speed-up",
                            .logarithmic = true,
                            .lines = {{"ideal", offsetof(struct size, ideal_speedup)},
                                      {"measured", offsetof(struct size, speedup)}}};
    struct chart efficiency = {
        "Efficiency, and its factors", .percent = true,
        .lines = {{"ideal", 0}, {"efficiency", offsetof(struct size, efficiency)}}};
    struct line *next = efficiency.lines + 2;
    for (size_t i = 0; i < sizeof drawn / sizeof *drawn; i++)
        if (scaling_shows_factor(scaling, drawn[i]))
            *next++ = (struct line){scaling_factors[drawn[i]].title,
                                    offsetof(struct size, factors) + drawn[i] * sizeof(double)};
    fputs("<main>\n", out);
    print_chart(scaling, &speedup, out);
    print_chart(scaling, &efficiency, out);
    fputs("</main>\n", out);
}

static void print_table(struct scaling_table table, FILE *out) {
    struct grid *grid = &table.grid;
    size_t columns = grid->columns.count;
    if (!columns)
        return;
    print_element(out, "h2", table.title);
    fputs("<div><table>\n", out);
    const char *cell = grid->cells.items;
    for (size_t i = 0; i < grid->cell_count; i++, cell += strlen(cell) + 1) {
        fputs(i % columns ? "" : "<tr>", out);
        print_element(
            out,
            scratch_printf("%s%s", i < columns ? "th" : "td",
                           grid->columns.items[i % columns].left ? " class=\"left\"" : ""),
            cell);
    }
    fputs("</table></div>\n", out);
    if (table.note)
        print_element(out, "p class=\"note\"", table.note);
    array_free(&grid->columns);
    array_free(&grid->cells);
}

void scaling_page(const struct scaling *scaling, FILE *out) {
    fputs(head, out);
    print_element(out, "title", scaling_title(scaling));
    print_element(out, "h1", scaling_title(scaling));
    print_element(out, "p", scaling_verdict(scaling));
    for (size_t i = 0; i < warnings_count(&scaling->warnings); i++)
        print_element(
            out, "p class=\"warning\"",
            scratch_printf("Warning: %s", scratch_keep(warnings_text(&scaling->warnings, i))));
    print_charts(scaling, out);
    print_table(scaling_runs_table(scaling, false), out);
    print_table(scaling_factors_table(scaling), out);
    print_table(scaling_rows_table(scaling), out);
    fputs("</html>\n", out);
}
