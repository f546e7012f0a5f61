/* Writes a list as JSON: an array with an object for each row. */
#include "analysis/layout/json_cells.h"
#include "analysis/layout/list.h"

/* A list, ready to be written, and the list that is nested in it. */
struct level {
    const struct view *view;
    column_array columns;
    struct map shown; /* in a nested list, the addresses of the rows that the filter keeps */
    struct level *nested;
};

static void write_rows(struct json *json, const char *key, const struct level *level,
                       const row_list *rows, bool nested);

/* The key "call" adds its members to the row itself. Any other key gets an object, or null. */
static void write_call(struct json *json, const char *key, const struct call_site *site) {
    bool nested = strcmp(key, "call") != 0;
    if (!site)
        return json_null(json, key);
    if (nested)
        json_object(json, key);
    json_text(json, "call", site->call);
    json_place(json, site->place);
    if (nested)
        json_end(json);
}

static void write_cell(struct json *json, const struct level *level, const void *row,
                       const struct column *column) {
    const char *key = column->name;
    switch (column->type) {
    case CELL_COUNT:
    case CELL_BYTES:
        return json_count(json, key, CELL(uint64_t, row, column));
    case CELL_FLAG:
        return json_bool(json, key, CELL(uint64_t, row, column));
    case CELL_NUMBER:
        return json_rank(json, key, CELL(int64_t, row, column));
    case CELL_TEXT:
    case CELL_CHOICE:
        return json_text(json, key, cell_string(row, column));
    case CELL_CALL:
        return write_call(json, key, CELL(struct call_site *, row, column));
    case CELL_PLACE:
    case CELL_SITE:
        return json_place(json, CELL(struct place *, row, column));
    case CELL_FUNCTION:
        return json_function(json, CELL(struct place *, row, column)->function);
    case CELL_STACK:
        return json_stack(json, key, &level->view->profile->stacks, CELL(uint64_t, row, column));
    case CELL_PROCESS:
        return json_rank(
            json, strcmp(key, "process") == 0 ? "rank" : key,
            CELL(struct process *, row, column) ? CELL(struct process *, row, column)->rank : -1);
    case CELL_SPREAD:
        return json_spread(json, key, &CELL(struct spread, row, column));
    case CELL_ROWS:
        if (!level->nested)
            return json_null(json, key);
        return write_rows(json, key, level->nested, &CELL(row_list, row, column), true);
    default:
        return json_real(json, key, cell_figure(row, column));
    }
}

static void write_rows(struct json *json, const char *key, const struct level *level,
                       const row_list *rows, bool nested) {
    json_array(json, key);
    array_each (row, rows) {
        if (nested && map_find(&level->shown, row, sizeof *row) == MAP_MISSING)
            continue;
        json_object(json, NULL);
        array_each (column, &level->columns)
            write_cell(json, level, *row, column);
        json_end(json);
    }
    json_end(json);
}

void listing_json_cells(const struct listing *listing, const void *row, const char *columns,
                        struct json *json) {
    struct level level = {listing->view, .columns = list_columns(listing->table, columns)};
    array_each (column, &level.columns)
        write_cell(json, &level, row, column);
    array_free(&level.columns);
}

void listing_json_as(const struct listing *listing, const char *key, const char *columns,
                     struct json *json) {
    struct level level = {listing->view, .columns = list_columns(listing->table, columns)};
    write_rows(json, key, &level, &listing->rows, false);
    array_free(&level.columns);
}

void listing_json(struct listing listing, const char *key, struct json *json) {
    struct level levels[NESTING_MAX] = {0};
    size_t depth = 0;
    for (const struct list *list = listing.list; list; list = list->nested, depth++) {
        struct listing own = depth ? listing_in(listing.view, list, listing.results) : listing;
        levels[depth] = (struct level){own.view, list_columns(own.table, list->columns),
                                       .nested = &levels[depth + 1]};
        if (!depth)
            continue;
        array_each (row, &own.rows)
            map_add(&levels[depth].shown, row, sizeof *row, NULL);
        array_free(&own.rows);
    }
    write_rows(json, key, levels, &listing.rows, false);
    while (depth--) {
        array_free(&levels[depth].columns);
        map_free(&levels[depth].shown);
    }
    array_free(&listing.rows);
}

void results_json_members(const struct results *results, const struct view *view,
                          struct json *json) {
    listing_json_cells(&(struct listing){view, .table = results_table(results, "total")},
                       results_total(results), "*", json);
    for (const struct list *list = results->descriptor->lists; list && list->table; list++)
        if (list->name)
            listing_json(listing_in(view, list, results), list->name, json);
}
