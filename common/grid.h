/* Prints rows of text in aligned columns. It escapes every cell, and measures text by the width
 * that a terminal gives UTF-8, whatever the locale. A zeroed grid is empty: add columns, then
 * cells. */
#ifndef COMMON_GRID_H
#define COMMON_GRID_H

#include "common/array.h"

#include <stdbool.h>
#include <stdio.h>

struct grid_column {
    bool left;
    size_t width;
};

struct grid {
    ARRAY(struct grid_column) columns;
    ARRAY(char) cells; /* one after another, each terminated; the headings come first */
    size_t cell_count;
};

/* Adds a column for each heading; `|` parts them. It is aligned right, or after a `<`, left. */
void grid_columns(struct grid *grid, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Fills the next cell, row by row. */
void grid_cell(struct grid *grid, const char *format, ...) __attribute__((format(printf, 2, 3)));

void grid_text(struct grid *grid, const char *text);

void grid_skip(struct grid *grid, size_t cells);

/* Leaves the rest of a begun row empty. */
void grid_end_row(struct grid *grid);

/* Prints the table and leaves it zeroed. */
void grid_print(struct grid *grid, FILE *out);

/* The columns that escaped text takes. */
size_t grid_width(const char *text);

#endif
