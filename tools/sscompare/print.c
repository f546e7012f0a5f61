/* A comparison as text and as JSON. */
#include "analysis/layout/json_cells.h"
#include "analysis/layout/show.h"
#include "common/text.h"
#include "tools/sscompare/comparison.h"

#include <math.h>

enum { JSON_SCHEMA = 1, ROWS_SHOWN = 20 };

/* It stands for the run: a rank if there is one, and no wrapper that went on to exec. */
static const struct process *leading_process(const struct profile *profile) {
    array_each (process, &profile->processes)
        if ((*process)->ending != ENDING_EXEC)
            return *process;
    return profile->processes.items[0];
}

static double longest_seconds(const struct profile *profile) {
    double seconds = 0;
    array_each (process, &profile->processes)
        seconds = fmax(seconds, (*process)->times.seconds);
    return seconds;
}

static size_t rows_shown(const struct plan *plan, const struct changes *changes) {
    size_t most = plan->rows ?: plan->json ? SIZE_MAX : ROWS_SHOWN;
    return changes->rows.count < most ? changes->rows.count : most;
}

static const char *describe(const struct side_words *words) {
    struct text text = {0};
    text_add(&text, "%s", words->run);
    if (words->calipers)
        text_add(&text, ", calipers %s", words->calipers);
    if (words->phase)
        text_add(&text, ", phase %s", words->phase);
    if (words->ranks)
        text_add(&text, ", ranks %s", words->ranks);
    return scratch_keep(text_take(&text));
}

static void print_heading(const struct comparison *comparison, FILE *out) {
    struct grid grid = {0};
    grid_columns(&grid, "<side|<program|<experiment|processes|real.secs|<run");
    for (int side = 0; side < SIDES; side++) {
        const struct profile *profile = &comparison->profiles[side];
        grid_cell(&grid, "%s", plan_side_name(side));
        grid_cell(&grid, "%s", leading_process(profile)->program);
        grid_cell(&grid, "%s", leading_process(profile)->experiments);
        grid_cell(&grid, "%zu", profile->processes.count);
        grid_cell(&grid, "%.3f", longest_seconds(profile));
        grid_text(&grid, describe(&comparison->plan->sides[side]));
    }
    grid_print(&grid, out);
    if (warnings_count(&comparison->warnings))
        show_rule(out);
    show_warnings(out, &comparison->warnings, "Warning: ", SIZE_MAX);
}

/* Returns whether it marked the change as noise. */
static bool add_figures(struct grid *grid, const struct metric *metric,
                        const struct change *change) {
    double a = change->values[SIDE_A], b = change->values[SIDE_B], amount = change_amount(change);
    bool noise = amount != 0 && fabs(amount) <= change->noise;
    grid_text(grid, show_amount(metric, a));
    grid_text(grid, show_amount(metric, b));
    grid_cell(grid, "%s%s%s", noise ? "~" : "", amount > 0 ? "+" : "", show_amount(metric, amount));
    if (amount == 0)
        grid_cell(grid, "same");
    else if (a > 0 && b > 0)
        grid_cell(grid, "%+.1f%%", show_percent(amount, a));
    else
        grid_cell(grid, "only %s", plan_side_name(a > 0 ? SIDE_A : SIDE_B));
    return noise;
}

static void print_list(const struct plan *plan, const struct changes *changes, FILE *out) {
    const struct metric *metric = changes->metrics[SIDE_B];
    show_title(out, "%s %s by %s, largest change first",
               changes->inclusive ? "Inclusive"
               : metric->by_call  ? "Total"
                                  : "Exclusive",
               metric->title, plan_row_kinds[changes->by]);
    struct grid grid = {0};
    grid_columns(&grid, "A.%s|B.%s|change|change.%%|<%s (dso: file, line)", metric->heading,
                 metric->heading, metric->by_call ? "call|<caller" : "function");
    size_t shown = rows_shown(plan, changes);
    bool noise = false;
    for (size_t i = 0; i < shown; i++) {
        const struct change *row = &changes->rows.items[i];
        noise |= add_figures(&grid, metric, row);
        if (row->call)
            grid_cell(&grid, "%s", row->call);
        grid_text(&grid, changes->by == BY_FUNCTION ? show_function(row->place->function)
                                                    : show_line(row->place));
    }
    noise |= add_figures(&grid, metric, &changes->total);
    grid_cell(&grid, "TOTAL");
    grid_end_row(&grid);
    grid_print(&grid, out);
    show_omitted(out, shown, changes->rows.count);
    if (noise)
        show_prose(out,
                   "A change marked ~ may be the chance of sampling; more samples would tell.");
}

void comparison_text(const struct comparison *comparison, FILE *out) {
    print_heading(comparison, out);
    array_each (changes, &comparison->lists)
        print_list(comparison->plan, changes, out);
}

static void json_side(const struct comparison *comparison, int side, struct json *json) {
    const struct side_words *words = &comparison->plan->sides[side];
    const struct profile *profile = &comparison->profiles[side];
    json_object(json, side == SIDE_A ? "a" : "b");
    json_text(json, "operand", words->run);
    json_text(json, "calipers", words->calipers);
    json_text(json, "phase", words->phase);
    json_text(json, "ranks", words->ranks);
    json_text(json, "program", leading_process(profile)->program);
    json_text(json, "experiment", leading_process(profile)->experiments);
    json_count(json, "processes", profile->processes.count);
    json_real(json, "seconds", longest_seconds(profile));
    json_end(json);
}

static void json_figures(struct json *json, const struct change *change) {
    json_real(json, "a", change->values[SIDE_A]);
    json_real(json, "b", change->values[SIDE_B]);
    json_real(json, "change", change_amount(change));
    json_real(json, "noise", change->noise > 0 ? change->noise : NAN);
}

static void json_list(const struct plan *plan, const struct changes *changes, struct json *json) {
    json_object(json, changes->metrics[SIDE_B]->name);
    json_text(json, "unit", changes->metrics[SIDE_B]->unit);
    json_text(json, "by", plan_row_kinds[changes->by]);
    json_bool(json, "inclusive", changes->inclusive);
    json_figures(json, &changes->total);
    json_array(json, "rows");
    for (size_t i = 0; i < rows_shown(plan, changes); i++) {
        const struct change *row = &changes->rows.items[i];
        json_object(json, NULL);
        json_text(json, "call", row->call);
        if (changes->by == BY_FUNCTION)
            json_function(json, row->place->function);
        else
            json_place(json, row->place);
        json_figures(json, row);
        json_end(json);
    }
    json_end(json);
    json_end(json);
}

void comparison_json(const struct comparison *comparison, FILE *out) {
    struct json json = {.out = out};
    json_object(&json, NULL);
    json_count(&json, "schema", JSON_SCHEMA);
    json_warnings(&json, &comparison->warnings);
    for (int side = 0; side < SIDES; side++)
        json_side(comparison, side, &json);
    json_object(&json, "metrics");
    array_each (changes, &comparison->lists)
        json_list(comparison->plan, changes, &json);
    json_end(&json);
    json_end(&json);
}
