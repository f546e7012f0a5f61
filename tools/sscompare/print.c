/* A comparison as text and as JSON. */
#include "analysis/layout/json_cells.h"
#include "analysis/layout/show.h"
#include "common/text.h"
#include "tools/sscompare/gate.h"

#include <math.h>

enum { ROWS_SHOWN = 20 };

/* How many of the rows of work, or of those of waiting, are shown. */
static size_t most_rows(const struct plan *plan) {
    return plan->rows ?: plan->json ? SIZE_MAX : ROWS_SHOWN;
}

static const char *describe(const struct comparison *comparison, int side) {
    const struct side_words *words = &comparison->plan->sides[side];
    const word_array *operands = &comparison->plan->operands[side];
    struct text text = {0};
    text_add(&text, "%s", operands->items[0]);
    if (operands->count > 1)
        text_add(&text, " %s%s", operands->count > 2 ? "... " : "",
                 operands->items[operands->count - 1]);
    if (comparison->runs[side].count > 1)
        text_add(&text, ", mean of %zu runs", comparison->runs[side].count);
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
        const struct run *run = comparison->runs[side].items[0];
        grid_cell(&grid, "%s", plan_side_name(side));
        grid_cell(&grid, "%s", run_leader(run)->program);
        grid_cell(&grid, "%s", run_leader(run)->experiments);
        grid_cell(&grid, "%zu", run->profile.processes.count);
        grid_cell(&grid, "%.3f", comparison_of(comparison, run_seconds).values[side]);
        grid_text(&grid, describe(comparison, side));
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

static bool add_total(struct grid *grid, const struct changes *changes, const struct change *total,
                      const char *name) {
    bool noise = add_figures(grid, changes->metric, total);
    grid_text(grid, name);
    grid_end_row(grid);
    return noise;
}

static void print_list(const struct plan *plan, const struct changes *changes, FILE *out) {
    const struct metric *metric = changes->metric;
    enum row_kind by = changes->matching.by;
    show_title(out, "%s %s by %s, largest change first",
               changes->matching.inclusive ? "Inclusive"
               : metric->by_call           ? "Total"
                                           : "Exclusive",
               metric->title, plan_row_kinds[by]);
    struct grid grid = {0};
    grid_columns(&grid, "A.%s|B.%s|change|change.%%|<%s (dso: file, line)", metric->heading,
                 metric->heading, metric->by_call ? "call|<caller" : "function");
    size_t shown[2] = {0};
    bool noise = false;
    array_each (row, &changes->rows) {
        if (shown[row->waiting] == most_rows(plan))
            continue;
        if (row->waiting && !shown[true])
            noise |= add_total(&grid, changes, &changes->work, "WORK");
        shown[row->waiting]++;
        noise |= add_figures(&grid, metric, row);
        if (row->call)
            grid_cell(&grid, "%s", row->call);
        grid_text(&grid, row->waiting        ? row->place->function->name
                         : by == BY_FUNCTION ? show_function(row->place->function)
                                             : show_line(row->place));
    }
    if (shown[true])
        noise |= add_total(&grid, changes, &changes->waiting, "WAITING");
    noise |= add_total(&grid, changes, &changes->total, "TOTAL");
    grid_print(&grid, out);
    show_omitted(out, shown[false] + shown[true], changes->rows.count);
    if (shown[true])
        show_prose(out, "WAITING is all that was sampled inside MPI or OpenMP, spinning included.");
    if (noise)
        show_prose(out, "A change marked ~ %s.",
                   changes_have_repeats(changes->runs)
                       ? "is within what the repeated runs vary by; more runs would tell"
                   : metric->variance ? "may be the chance of sampling; repeated runs would tell"
                                      : "may be the chance of sampling; more samples would tell");
}

void comparison_text(const struct comparison *comparison, const struct gate *gate, FILE *out) {
    print_heading(comparison, out);
    array_each (changes, &comparison->lists)
        print_list(comparison->plan, changes, out);
    if (gate)
        gate_text(gate, out);
}

static void json_side(const struct comparison *comparison, int side, struct json *json) {
    const struct side_words *words = &comparison->plan->sides[side];
    const struct run *run = comparison->runs[side].items[0];
    json_object(json, side == SIDE_A ? "a" : "b");
    json_text(json, "operand", comparison->plan->operands[side].items[0]);
    json_count(json, "runs", comparison->runs[side].count);
    json_text(json, "calipers", words->calipers);
    json_text(json, "phase", words->phase);
    json_text(json, "ranks", words->ranks);
    json_text(json, "program", run_leader(run)->program);
    json_text(json, "experiment", run_leader(run)->experiments);
    json_count(json, "processes", run->profile.processes.count);
    json_real(json, "seconds", comparison_of(comparison, run_seconds).values[side]);
    json_end(json);
}

static void json_total(struct json *json, const char *key, const struct change *total) {
    json_object(json, key);
    change_json(json, total);
    json_end(json);
}

static void json_list(const struct plan *plan, const struct changes *changes, struct json *json) {
    json_object(json, changes->metric->name);
    json_text(json, "unit", changes->metric->unit);
    json_text(json, "by", plan_row_kinds[changes->matching.by]);
    json_bool(json, "inclusive", changes->matching.inclusive);
    change_json(json, &changes->total);
    if (changes->metric->sampled) {
        json_total(json, "work", &changes->work);
        json_total(json, "waiting", &changes->waiting);
    }
    json_array(json, "rows");
    size_t shown[2] = {0};
    array_each (row, &changes->rows)
        if (shown[row->waiting]++ < most_rows(plan))
            changes_row_json(json, changes, row);
    json_end(json);
    json_end(json);
}

void comparison_json(const struct comparison *comparison, const struct gate *gate, FILE *out) {
    struct json json = {.out = out};
    json_object(&json, NULL);
    json_count(&json, "schema", PLAN_JSON_SCHEMA);
    json_warnings(&json, &comparison->warnings);
    for (int side = 0; side < SIDES; side++)
        json_side(comparison, side, &json);
    json_object(&json, "metrics");
    array_each (changes, &comparison->lists)
        json_list(comparison->plan, changes, &json);
    json_end(&json);
    if (gate)
        gate_json(gate, &json);
    json_end(&json);
}
