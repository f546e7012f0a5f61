#include "prof/render/csv_cells.h"

#include "common/escape.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static void begin_cell(struct csv *csv) {
    if (csv->in_row)
        fputc(',', csv->out);
    csv->in_row = true;
}

/* A spreadsheet would run it. Apostrophes before it count, so that adding one can be undone. */
static bool is_formula(const char *text) {
    text += strspn(text, "' \t\n");
    return *text && strchr("=+-@", *text);
}

void csv_text(struct csv *csv, const char *text) {
    begin_cell(csv);
    if (!text)
        return;
    /* Spreadsheets in some locales also part cells at semicolons and tabs. */
    bool quoted = !*text || text[strcspn(text, "\",; \t\n")];
    fputs(quoted ? "\"" : "", csv->out);
    fputs(is_formula(text) ? "'" : "", csv->out);
    while (*text) {
        size_t plain = strcspn(text, "\"\t\n");
        escape_print(csv->out, text, plain);
        text += plain;
        if (*text == '"')
            fputc('"', csv->out);
        if (*text)
            fputc(*text++, csv->out);
    }
    fputs(quoted ? "\"" : "", csv->out);
}

void csv_real(struct csv *csv, double value) {
    begin_cell(csv);
    if (isfinite(value))
        fprintf(csv->out, "%.14g", value);
}

void csv_count_if(struct csv *csv, bool known, uint64_t count) {
    begin_cell(csv);
    if (known)
        fprintf(csv->out, "%" PRIu64, count);
}

void csv_count(struct csv *csv, uint64_t count) {
    csv_count_if(csv, true, count);
}

void csv_end_row(struct csv *csv) {
    fputc('\n', csv->out);
    csv->in_row = false;
}
