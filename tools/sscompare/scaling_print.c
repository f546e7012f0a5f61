/* A scaling study as text and as JSON. */
#include "analysis/layout/json_cells.h"
#include "analysis/layout/show.h"
#include "tools/sscompare/scaling_tables.h"

static void print_table(struct scaling_table table, FILE *out) {
    if (!table.grid.columns.count)
        return;
    show_title(out, "%s", table.title);
    grid_print(&table.grid, out);
    if (table.note)
        show_prose(out, "%s", table.note);
}

void scaling_text(const struct scaling *scaling, FILE *out) {
    show_title(out, "%s", scaling_title(scaling));
    show_prose(out, "%s", scaling_verdict(scaling));
    show_warnings(out, &scaling->warnings, "Warning: ", SIZE_MAX);
    print_table(scaling_runs_table(scaling, true), out);
    print_table(scaling_factors_table(scaling), out);
    print_table(scaling_rows_table(scaling), out);
}

static void json_size(const struct scaling *scaling, const struct size *size, struct json *json) {
    const struct run *run = scaling->runs.items[size->first];
    json_object(json, NULL);
    json_text(json, "operand", run->operand);
    json_text(json, "program", run_leader(run)->program);
    json_count(json, "ranks", size->ranks);
    json_count(json, "threads", size->threads);
    json_count(json, "repeats", size->runs);
    json_real(json, "seconds", size->seconds);
    json_real(json, "min_seconds", size->shortest);
    json_real(json, "max_seconds", size->longest);
    json_real(json, "mpi_startup_seconds", size->startup_seconds);
    json_real(json, "speedup", size->speedup);
    json_real(json, "efficiency", size->efficiency);
    json_object(json, "factors");
    for (int i = 0; i < FACTORS; i++)
        json_real(json, scaling_factors[i].key, size->factors[i]);
    json_end(json);
    json_end(json);
}

static void json_by_size(const struct scaling *scaling, const char *key, const double *values,
                         struct json *json) {
    json_array(json, key);
    for (size_t i = 0; i < scaling->sizes.count; i++)
        json_real(json, NULL, values[i]);
    json_end(json);
}

static void json_row(const struct scaling *scaling, const struct scaling_row *row,
                     struct json *json) {
    enum row_kind by = scaling->plan->by;
    json_object(json, NULL);
    json_text(json, "call", row->call);
    if (by == BY_FUNCTION || (by == BY_DEFAULT && !row->call))
        json_function(json, row->place->function);
    else
        json_place(json, row->place);
    json_by_size(scaling, "seconds", row->seconds, json);
    json_by_size(scaling, "slowest_seconds", row->peaks, json);
    json_real(json, "loss", row->loss);
    json_end(json);
}

void scaling_json(const struct scaling *scaling, FILE *out) {
    struct json json = {.out = out};
    json_object(&json, NULL);
    json_count(&json, "schema", PLAN_JSON_SCHEMA);
    json_warnings(&json, &scaling->warnings);
    json_object(&json, "scaling");
    json_bool(&json, "weak", scaling->plan->weak);
    json_array(&json, "runs");
    array_each (size, &scaling->sizes)
        json_size(scaling, size, &json);
    json_end(&json);
    json_array(&json, "rows");
    for (size_t i = 0; i < scaling->rows.count && i < (scaling->plan->rows ?: SIZE_MAX); i++)
        json_row(scaling, &scaling->rows.items[i], &json);
    json_end(&json);
    json_end(&json);
    json_end(&json);
}
