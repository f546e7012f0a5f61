/* The sheets, column by column and in whole numbers, which compresses well. */
#include "common/order.h"
#include "prof/html/data.h"

enum { QUOTED_PER_SHEET = 200, SPREADS_MAX = 2000 };

static void write_keys(struct html_data *data, const struct sheet *sheet) {
    static const char *const types[] = {"number", "text", "function", "place", "process"};
    struct json *json = &data->json;
    json_array(json, "keys");
    for (size_t i = 0; i < SHEET_KEYS && sheet->shape->keys[i].name; i++) {
        enum sheet_type type = sheet->shape->keys[i].type;
        json_object(json, NULL);
        json_text(json, "name", sheet->shape->keys[i].name);
        json_text(json, "type", types[type]);
        json_array(json, "items");
        for (size_t row = 0; row < map_count(&sheet->rows); row++) {
            uint64_t word = sheet_key_of(sheet, row)->words[i];
            if (type == SHEET_NUMBER)
                json_count(json, NULL, word);
            else
                html_data_name(data, NULL, type, (const void *)(uintptr_t)word);
        }
        json_end(json);
        json_end(json);
    }
    json_end(json);
}

static void write_values(struct json *json, const struct sheet *sheet) {
    static const char *const merges[] = {
        [FORMAT_SUM] = "sum", [FORMAT_MIN] = "min", [FORMAT_MAX] = "max"};
    json_array(json, "values");
    for (size_t i = 0; i < SHEET_VALUES && sheet->shape->values[i].name; i++) {
        const struct sheet_value_shape *shape = &sheet->shape->values[i];
        double scale = shape->seconds ? 1e9 : 1;
        json_object(json, NULL);
        json_text(json, "name", shape->name);
        json_text(json, "merge", merges[shape->merge]);
        json_real(json, "scale", scale);
        json_array(json, "items");
        array_each (cell, &sheet->cells) {
            double value = round(cell->values.of[i] * scale);
            json_count(json, NULL, value < 0x1p64 ? (uint64_t)fmax(value, 0) : UINT64_MAX);
        }
        json_end(json);
        json_end(json);
    }
    json_end(json);
}

struct heavy {
    double weight;
    size_t row;
};

static int compare_heavy(const void *left, const void *right) {
    const struct heavy *a = left, *b = right;
    return ORDER(b->weight, a->weight) ?: ORDER(a->row, b->row);
}

/* Asks for the source of the heaviest rows' places. */
static void quote_places(struct html_data *data, const struct sheet *sheet) {
    size_t count = map_count(&sheet->rows);
    struct heavy *rows = memory_zeroed(count, sizeof *rows);
    array_each (cell, &sheet->cells)
        rows[cell->row] = (struct heavy){rows[cell->row].weight + cell->values.of[0], cell->row};
    qsort(rows, count, sizeof *rows, compare_heavy);
    for (size_t i = 0; i < count && i < QUOTED_PER_SHEET; i++)
        for (size_t key = 0; key < SHEET_KEYS; key++)
            if (sheet->shape->keys[key].type == SHEET_PLACE)
                html_data_quote(
                    data, (const void *)(uintptr_t)sheet_key_of(sheet, rows[i].row)->words[key]);
    free(rows);
}

static void write_sheet(struct html_data *data, const char *name, const struct sheet *sheet) {
    struct json *json = &data->json;
    json_object(json, name);
    json_count(json, "dropped", sheet->dropped);
    json_count(json, "rows", map_count(&sheet->rows));
    write_keys(data, sheet);
    write_values(json, sheet);
    json_array(json, "slices");
    array_each (cell, &sheet->cells)
        json_count(json, NULL, cell->slice);
    json_end(json);
    json_array(json, "row_steps");
    double row = 0;
    array_each (cell, &sheet->cells) {
        html_data_whole(json, cell->row - row);
        row = cell->row;
    }
    json_end(json);
    json_end(json);
    quote_places(data, sheet);
}

static void write_metric(struct html_data *data, const struct metric *metric) {
    const struct sliced_metric *sliced = &data->slices->metrics[metric->id];
    struct json *json = &data->json;
    json_object(json, NULL);
    json_text(json, "name", metric->name);
    json_text(json, "experiment", metric->experiment);
    json_text(json, "title", metric->title);
    json_text(json, "unit", metric->unit);
    json_text(json, "events", metric->events);
    json_count(json, "stackless", metric->stackless);
    write_sheet(data, "total", &sliced->total);
    write_sheet(data, "functions", &sliced->functions);
    write_sheet(data, "lines", &sliced->lines);
    write_sheet(data, "frames", &sliced->frames);
    json_end(json);
}

/* Of the whole profile, for the sites that are not kept by rank. */
static void write_spreads(struct html_data *data) {
    const struct mpi_profile *mpi = &data->view->profile->mpi;
    struct json *json = &data->json;
    json_array(json, "spreads");
    for (size_t i = 0; i < mpi->sites.count && i < SPREADS_MAX; i++) {
        const struct mpi_site *site = &mpi->sites.items[i];
        json_object(json, NULL);
        html_data_name(data, "call", SHEET_TEXT, site->call);
        html_data_name(data, "place", SHEET_PLACE, site->place);
        json_real(json, "min", site->spread.min);
        json_real(json, "max", site->spread.max);
        html_data_name(data, "least", SHEET_PROCESS, mpi->members.items[site->spread.min_member]);
        html_data_name(data, "most", SHEET_PROCESS, mpi->members.items[site->spread.max_member]);
        json_end(json);
    }
    json_end(json);
}

void html_sheets_write(struct html_data *data) {
    json_object(&data->json, "sheets");
#define X(NAME, name, trimmed) write_sheet(data, #name, &data->slices->sheets[SLICES_##NAME]);
    SLICES_SHEETS(X)
#undef X
    json_end(&data->json);
    json_array(&data->json, "metrics");
    array_each (metric, &data->view->profile->metrics)
        write_metric(data, *metric);
    json_end(&data->json);
    write_spreads(data);
}
