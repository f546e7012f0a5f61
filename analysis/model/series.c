#include "analysis/model/series.h"

// clang-format off
static const struct shape shape = SHAPE(series_row,
    COLUMN(series_row, level, COUNT, KEY),
    COLUMN(series_row, bin, COUNT, KEY),
    COLUMN(series_row, seconds, SECONDS, SUM),
    COLUMN(series_row, cpu, SECONDS, SUM),
    COLUMN(series_row, mpi, SECONDS, SUM),
    COLUMN(series_row, io, SECONDS, SUM),
    COLUMN(series_row, mpi_basis, SECONDS, SUM),
    COLUMN(series_row, io_basis, SECONDS, SUM),
    COLUMN(series_row, memory, REAL, SUM),
    COLUMN(series_row, calls, REAL, SUM),
    COLUMN(series_row, points, REAL, SUM));
// clang-format on

void series_start(struct run_series *series) {
    *series = (struct run_series){.rows = table_make(&shape, "segment level bin")};
}

static void widen(struct run_series *series) {
    series->level++;
    series->first /= 2;
    series->last /= 2;
}

static void add_row(struct table *table, uint64_t level, struct series_row row) {
    row.bin >>= level - row.level;
    row.level = level;
    table_add(table, &row);
}

/* Rows that were added before the bins widened stay as they are until series_finish(). */
void series_add(struct run_series *series, const series_row_array *rows) {
    const struct series_row *first = rows->items, *last = first + rows->count - 1;
    while (series->level < first->level)
        widen(series);
    uint64_t from = first->bin >> (series->level - first->level);
    uint64_t to = last->bin >> (series->level - first->level);
    series->first = series->processes && series->first < from ? series->first : from;
    series->last = series->last > to ? series->last : to;
    series->processes++;
    while (series_count(series) > SERIES_BINS)
        widen(series);
    array_each (row, rows)
        add_row(&series->rows, series->level, *row);
}

void series_finish(struct run_series *series) {
    struct table merged = table_make(&shape, "segment bin");
    rows_each (const struct series_row, row, &series->rows.rows)
        add_row(&merged, series->level, *row);
    table_free(&series->rows);
    series->rows = merged;
}

void series_sum(struct series_row *sum, const struct series_row *row) {
    for (const struct column *column = shape.columns; column->name; column++)
        if (column->merge == MERGE_SUM)
            CELL(double, sum, column) += CELL(double, row, column);
}
