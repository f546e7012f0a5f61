/* Writes comma-separated values, cell by cell. What is unknown is an empty cell. */
#ifndef PROF_RENDER_CSV_CELLS_H
#define PROF_RENDER_CSV_CELLS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Start with `out` set and the rest zeroed. */
struct csv {
    FILE *out;
    bool in_row;
};

void csv_text(struct csv *csv, const char *text);
void csv_real(struct csv *csv, double value);
void csv_count(struct csv *csv, uint64_t count);
void csv_count_if(struct csv *csv, bool known, uint64_t count);
void csv_end_row(struct csv *csv);

#endif
