#include "analysis/slices/sheet.h"

#include "common/order.h"

/* A row's key and names take about as much room as this many cells. */
enum { ROW_COST = 4 };

void sheet_add(struct sheet *sheet, uint32_t slice, struct sheet_key key,
               struct sheet_values values) {
    uint32_t at[] = {sheet_add_row(sheet, key), slice};
    bool added;
    size_t index = map_add(&sheet->index, at, sizeof at, &added);
    if (added) {
        array_push(&sheet->cells, {at[0], slice, values});
        return;
    }
    for (size_t i = 0; i < SHEET_VALUES; i++) {
        double *old = &sheet->cells.items[index].values.of[i];
        enum format_merge merge = sheet->shape->values[i].merge;
        if (merge == FORMAT_SUM)
            *old += values.of[i];
        else if ((merge == FORMAT_MIN) == (values.of[i] < *old))
            *old = values.of[i];
    }
}

static int compare_cells(const void *left, const void *right) {
    const struct sheet_cell *a = left, *b = right;
    return ORDER(a->slice, b->slice) ?: ORDER(a->row, b->row);
}

void sheet_finish(struct sheet *sheet) {
    map_free(&sheet->index);
    array_sort(&sheet->cells, compare_cells);
}

struct standing {
    size_t row, cells;
    double score;
};

static int compare_standings(const void *left, const void *right) {
    const struct standing *a = left, *b = right;
    return ORDER(b->score, a->score) ?: ORDER(a->row, b->row);
}

/* The rows, best first. The caller frees them. */
static struct standing *rank_rows(const struct sheet *sheet) {
    size_t rows = map_count(&sheet->rows), slices = 0;
    struct standing *standings = memory_zeroed(rows, sizeof *standings);
    const struct sheet_cell *cells = sheet->cells.items;
    double whole = 0;
    for (size_t row = 0; row < rows; row++)
        standings[row].row = row;
    for (size_t i = 0; i < sheet->cells.count; i++) {
        whole += cells[i].values.of[0];
        slices += !i || cells[i].slice != cells[i - 1].slice;
    }
    for (size_t first = 0, end = 0; first < sheet->cells.count; first = end) {
        double part = 0;
        for (; end < sheet->cells.count && cells[end].slice == cells[first].slice; end++)
            part += cells[end].values.of[0];
        double worth = part > 0 ? 1 / whole + 1 / (part * (double)slices) : 0;
        for (size_t i = first; i < end; i++) {
            struct standing *standing = &standings[cells[i].row];
            standing->cells++;
            standing->score += cells[i].values.of[0] * worth;
        }
    }
    qsort(standings, rows, sizeof *standings, compare_standings);
    return standings;
}

void sheet_trim(struct sheet *sheet, size_t most) {
    size_t rows = map_count(&sheet->rows);
    if (sheet->cells.count + ROW_COST * rows <= most)
        return;
    struct standing *standings = rank_rows(sheet);
    uint32_t *moved = memory_zeroed(rows, sizeof *moved); /* the new row + 1 */
    for (size_t i = 0, used = 0; i < rows && used < most; i++) {
        used += standings[i].cells + ROW_COST;
        moved[standings[i].row] = 1;
    }
    struct map kept = {0};
    for (size_t row = 0; row < rows; row++)
        if (moved[row])
            moved[row] +=
                (uint32_t)map_add(&kept, sheet_key_of(sheet, row), sizeof(struct sheet_key), NULL);
    array_keep(&sheet->cells, cell, moved[cell->row]);
    array_each (cell, &sheet->cells)
        cell->row = moved[cell->row] - 1;
    sheet->dropped += rows - map_count(&kept);
    map_free(&sheet->rows);
    sheet->rows = kept;
    free(moved);
    free(standings);
}

void sheet_free(struct sheet *sheet) {
    map_free(&sheet->rows);
    map_free(&sheet->index);
    array_free(&sheet->cells);
}
