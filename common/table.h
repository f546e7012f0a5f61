/* The one table printer. It escapes every cell, and aligns columns by the width that a terminal
 * gives UTF-8 text, whatever the locale. A zeroed table is empty: add columns, then cells. */
#ifndef COMMON_TABLE_H
#define COMMON_TABLE_H

#include "common/array.h"

#include <stdbool.h>
#include <stdio.h>

struct table_column {
    bool left;
    size_t width;
};

struct table {
    ARRAY(struct table_column) columns;
    ARRAY(char) cells; /* one after another, each terminated; the headings come first */
    size_t cell_count;
};

/* Adds a column for each heading; `|` parts them. It is aligned right, or after a `<`, left. */
void table_columns(struct table *table, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Fills the next cell, row by row. */
void table_cell(struct table *table, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* As table_cell(), for a string that the table frees. */
void table_take(struct table *table, char *text);
void table_skip(struct table *table, size_t cells);

/* Leaves the rest of a begun row empty. */
void table_end_row(struct table *table);

/* Prints the table and leaves it zeroed. */
void table_print(struct table *table, FILE *out);

/* The columns that escaped text takes. */
size_t table_width(const char *text);

#endif
