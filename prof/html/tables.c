/* Writes any table for the page, column by column and in whole numbers, which compresses well.
 *
 * The page's rows are the table's keys without the segment, and are written once. A cell holds the
 * values of one such row in one segment. */
#include "common/order.h"
#include "prof/html/data.h"

#include <math.h>

enum { QUOTED_PER_TABLE = 200 };
enum { ROW_COST = 4 }; /* a row's keys and names take about as much room as this many cells */

struct page_row {
    const void *keys; /* a row of the table that has these keys */
    size_t cells, number;
    double weight, score;
    bool dropped;
};

struct page_cell {
    const struct row_keys *values;
    size_t row;
};

struct page_table {
    column_array values;
    ARRAY(struct page_row) rows;
    ARRAY(struct page_cell) cells; /* by segment, then by row */
};

static int compare_cells(const void *left, const void *right) {
    const struct page_cell *a = left, *b = right;
    return ORDER(a->values->segment, b->values->segment) ?: ORDER(a->row, b->row);
}

static void split_rows(struct page_table *page, const struct table *table) {
    struct table keys = table_like(table);
    memmove(keys.keys, keys.keys + 1, --keys.key_count * sizeof(struct column *));
    array_each (item, &table->numbered) {
        size_t index = table_number(&keys, *item);
        struct page_row *row = array_entry(&page->rows, index);
        row->keys = row->keys ?: *item;
        row->cells++;
        row->weight += cell_number(*item, page->values.items);
        array_push(&page->cells, {*item, index});
    }
    table_free(&keys);
    array_sort(&page->cells, compare_cells);
}

/* A row scores by its share of the whole run and by its share of each segment. So a row that fills
 * a short phase stays. */
static void score_rows(struct page_table *page) {
    const struct page_cell *cells = page->cells.items;
    double whole = 0, segments = 0;
    array_each (row, &page->rows)
        whole += row->weight;
    for (size_t i = 0; i < page->cells.count; i++)
        segments += !i || cells[i].values->segment != cells[i - 1].values->segment;
    for (size_t first = 0, end = 0; first < page->cells.count; first = end) {
        double part = 0;
        for (;
             end < page->cells.count && cells[end].values->segment == cells[first].values->segment;
             end++)
            part += cell_number(cells[end].values, page->values.items);
        for (size_t i = first; part > 0 && i < end; i++)
            page->rows.items[cells[i].row].score +=
                cell_number(cells[i].values, page->values.items) *
                (1 / whole + 1 / (part * segments));
    }
}

static int compare_scores(const void *left, const void *right) {
    const struct page_row *a = *(struct page_row *const *)left,
                          *b = *(struct page_row *const *)right;
    return ORDER(b->score, a->score) ?: ORDER(a, b);
}

/* Drops the rows with the lowest scores, and asks for the source of those with the highest. A row
 * is never dropped before a later one that is no heavier in any segment. Returns how many it
 * dropped. */
static size_t choose_rows(struct html_data *data, struct page_table *page, struct html_table spec) {
    ARRAY(struct page_row *) best = {0};
    score_rows(page);
    array_each (row, &page->rows)
        array_push(&best, row);
    array_sort(&best, compare_scores);
    size_t used = 0, kept = 0;
    for (size_t i = 0; i < best.count; i++) {
        struct page_row *row = best.items[i];
        row->dropped = spec.most_cells && used >= spec.most_cells;
        used += row->cells + ROW_COST;
        for (size_t key = 0; i < QUOTED_PER_TABLE && key < spec.table->key_count; key++) {
            const struct column *column = spec.table->keys[key];
            if (column->type == CELL_PLACE || column->type == CELL_SITE)
                html_data_quote(data, CELL(struct place *, row->keys, column));
            else if (column->type == CELL_CALL && CELL(struct call_site *, row->keys, column))
                html_data_quote(data, CELL(struct call_site *, row->keys, column)->place);
        }
    }
    array_each (row, &page->rows)
        row->number = row->dropped ? 0 : kept++;
    array_keep(&page->cells, cell, !page->rows.items[cell->row].dropped);
    array_each (cell, &page->cells)
        cell->row = page->rows.items[cell->row].number;
    array_keep(&page->rows, row, !row->dropped);
    size_t dropped = best.count - kept;
    array_free(&best);
    return dropped;
}

static void begin_key(struct json *json, const char *name, enum html_name kind) {
    static const char *const types[] = {"text", "function", "place", "process", "number"};
    json_object(json, NULL);
    json_text(json, "name", name);
    json_text(json, "type", types[kind]);
    json_array(json, "items");
}

/* A call site becomes two keys. If its column is "cause_call", the second is "cause_place", and
 * if it is "from", "from_place". */
static void write_call_keys(struct html_data *data, const struct page_table *page,
                            const struct column *key) {
    const char *call = strstr(key->name, "call");
    const char *place = call ? scratch_printf("%.*splace", (int)(call - key->name), key->name)
                             : scratch_printf("%s_place", key->name);
    for (int second = 0; second < 2; second++) {
        enum html_name kind = second ? HTML_PLACE : HTML_TEXT;
        begin_key(&data->json, second ? place : key->name, kind);
        array_each (row, &page->rows) {
            const struct call_site *site = CELL(struct call_site *, row->keys, key);
            html_data_name(data, NULL, kind,
                           !site    ? NULL
                           : second ? (const void *)site->place
                                    : site->call);
        }
        json_end(&data->json);
        json_end(&data->json);
    }
}

static void write_key(struct html_data *data, const struct page_table *page,
                      const struct column *key) {
    if (key->type == CELL_CALL)
        return write_call_keys(data, page, key);
    enum html_name kind = key->type == CELL_TEXT || key->type == CELL_CHOICE  ? HTML_TEXT
                          : key->type == CELL_FUNCTION                        ? HTML_FUNCTION
                          : key->type == CELL_PLACE || key->type == CELL_SITE ? HTML_PLACE
                          : key->type == CELL_PROCESS                         ? HTML_PROCESS
                                                                              : HTML_NAME_KINDS;
    begin_key(&data->json, key->name, kind);
    array_each (row, &page->rows) {
        if (kind == HTML_NAME_KINDS)
            html_data_whole(&data->json, cell_number(row->keys, key));
        else if (kind == HTML_FUNCTION)
            html_data_name(data, NULL, kind, CELL(struct place *, row->keys, key)->function);
        else if (kind == HTML_TEXT)
            html_data_name(data, NULL, kind, cell_string(row->keys, key));
        else
            html_data_name(data, NULL, kind, CELL(const void *, row->keys, key));
    }
    json_end(&data->json);
    json_end(&data->json);
}

static void write_value(struct json *json, const struct page_table *page,
                        const struct column *value, bool real_seconds) {
    bool seconds = value->type == CELL_REAL ? real_seconds
                                            : column_is_real(value) || value->type == CELL_NANOS;
    bool bytes = value->type == CELL_BYTES || value->type == CELL_CHANGE;
    double scale = seconds ? 1e9 : 1;
    json_object(json, NULL);
    json_text(json, "name", value->name);
    json_text(json, "unit", seconds ? "seconds" : bytes ? "bytes" : "count");
    json_text(json, "merge",
              value->merge == MERGE_SUM    ? "sum"
              : value->merge == MERGE_MIN  ? "min"
              : value->merge == MERGE_WITH ? "with"
                                           : "max");
    json_real(json, "scale", scale);
    json_array(json, "items");
    array_each (cell, &page->cells)
        html_data_whole(json, fmin(round(cell_figure(cell->values, value) * scale), 0x1p64));
    json_end(json);
    json_end(json);
}

/* Spreads cannot be added up over segments, so the page gets only those of the whole run. */
static void write_spreads(struct html_data *data, const struct page_table *page,
                          const struct table *whole, const struct column *column) {
    json_array(&data->json, "spreads");
    array_each (row, &page->rows) {
        const struct spread *spread = &CELL(struct spread, table_find(whole, row->keys), column);
        json_array(&data->json, NULL);
        json_real(&data->json, NULL, spread->min);
        json_real(&data->json, NULL, spread->max);
        html_data_name(data, NULL, HTML_PROCESS, spread->least);
        html_data_name(data, NULL, HTML_PROCESS, spread->most);
        json_end(&data->json);
    }
    json_end(&data->json);
}

static bool page_can_merge(const struct column *column) {
    return (column->merge >= MERGE_SUM && column->merge <= MERGE_MAX) ||
           (column->merge == MERGE_WITH && column_is_real(column));
}

void html_table_write(struct html_data *data, const char *name, struct html_table spec) {
    struct json *json = &data->json;
    struct page_table page = {.values = list_columns(spec.table, spec.values ?: "")};
    const struct column *spread = NULL;
    for (const struct column *column = spec.table->shape->columns; column->name; column++) {
        if (column->type == CELL_SPREAD)
            spread = column;
        else if (!spec.values && page_can_merge(column))
            array_push(&page.values, *column);
    }
    split_rows(&page, spec.table);
    json_object(json, name);
    json_count(json, "dropped", choose_rows(data, &page, spec));
    json_count(json, "rows", page.rows.count);
    json_array(json, "keys");
    for (size_t i = 1; i < spec.table->key_count; i++)
        write_key(data, &page, spec.table->keys[i]);
    json_end(json);
    json_array(json, "values");
    array_each (value, &page.values)
        write_value(json, &page, value, spec.real_seconds);
    json_end(json);
    if (spread && spec.whole)
        write_spreads(data, &page, spec.whole, spread);
    json_array(json, "segments");
    array_each (cell, &page.cells)
        json_count(json, NULL, cell->values->segment);
    json_end(json);
    json_array(json, "row_steps");
    array_each (cell, &page.cells)
        html_data_whole(json,
                        (double)cell->row - (cell > page.cells.items ? (double)cell[-1].row : 0));
    json_end(json);
    json_end(json);
    array_free(&page.values);
    array_free(&page.rows);
    array_free(&page.cells);
}
