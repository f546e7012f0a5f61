/* Writes a list as comma-separated values. What is unknown is an empty cell. Stacks, call sites and
 * nested rows have no form here, and are left out. */
#include "analysis/layout/list.h"
#include "common/escape.h"

#include <math.h>

/* Whether a spreadsheet would run the text. Apostrophes before a formula count as part of it, so
 * that adding one can always be undone. */
static bool is_formula(const char *text) {
    text += strspn(text, "' \t\n");
    return *text && strchr("=+-@", *text);
}

static void put_text(FILE *out, const char *text) {
    if (!text)
        return;
    /* Spreadsheets in some locales also separate cells at semicolons and tabs. */
    bool quoted = !*text || text[strcspn(text, "\",; \t\n")];
    fputs(quoted ? "\"" : "", out);
    fputs(is_formula(text) ? "'" : "", out);
    while (*text) {
        size_t plain = strcspn(text, "\"\t\n");
        escape_print(out, text, plain);
        text += plain;
        if (*text == '"')
            fputc('"', out);
        if (*text)
            fputc(*text++, out);
    }
    fputs(quoted ? "\"" : "", out);
}

static void put_number(FILE *out, const char *before, int64_t number) {
    fputs(before, out);
    if (number >= 0)
        fprintf(out, "%" PRId64, number);
}

static void put_place(FILE *out, const struct function *function, const char *file, uint32_t line) {
    const char *texts[] = {function->name, function->dso ? names_base(function->dso) : NULL, file};
    for (size_t i = 0; i < 3; i++) {
        put_text(out, texts[i]);
        fputc(',', out);
    }
    put_number(out, "", line ? (int64_t)line : -1);
}

static void put_cell(FILE *out, const void *row, const struct column *column) {
    if (column->type == CELL_TEXT || column->type == CELL_CHOICE) {
        put_text(out, cell_string(row, column));
    } else if (column->type == CELL_FUNCTION) {
        const struct function *function = CELL(struct place *, row, column)->function;
        put_place(out, function, function->file, function->line);
    } else if (column->type == CELL_PLACE || column->type == CELL_SITE) {
        const struct place *place = CELL(struct place *, row, column);
        if (place)
            put_place(out, place->function, place->file, place->line);
        else
            fputs(",,,", out);
    } else if (column->type == CELL_SPREAD) {
        const struct spread *spread = &CELL(struct spread, row, column);
        fprintf(out, "%.14g,%.14g,%.14g", spread->min, spread->mean, spread->max);
        put_number(out, ",", spread->least->rank);
        put_number(out, ",", spread->most->rank);
    } else if (column->type == CELL_PROCESS) {
        put_number(out, "", CELL(struct process *, row, column)->rank);
    } else if (column->type == CELL_NUMBER) {
        put_number(out, "", CELL(int64_t, row, column));
    } else if (column->type <= CELL_FLAG) {
        fprintf(out, "%" PRIu64, CELL(uint64_t, row, column));
    } else if (isfinite(cell_figure(row, column))) {
        fprintf(out, "%.14g", cell_figure(row, column));
    }
}

static const char *heading_of(const struct column *column) {
    const char *name = column->name;
    if (column->offset == offsetof(struct row_keys, site))
        return "function,dso,file,line";
    if (column->type >= CELL_PLACE && column->type <= CELL_FUNCTION)
        return scratch_printf("%s,%s_dso,%s_file,%s_line", name, name, name, name);
    if (column->type == CELL_SPREAD)
        return "min,mean,max,min_rank,max_rank";
    return strcmp(name, "process") == 0 ? "rank" : name;
}

void listing_csv(struct listing listing, bool with_header, FILE *out) {
    column_array columns = list_columns(listing.table, listing.list->columns);
    array_keep(&columns, column,
               column->type != CELL_STACK && column->type != CELL_CALL &&
                   column->type != CELL_ROWS);
    for (size_t i = 0; with_header && i < columns.count; i++)
        fprintf(out, "%s%c", heading_of(&columns.items[i]), i + 1 < columns.count ? ',' : '\n');
    array_each (row, &listing.rows) {
        for (size_t i = 0; i < columns.count; i++) {
            put_cell(out, *row, &columns.items[i]);
            fputc(i + 1 < columns.count ? ',' : '\n', out);
        }
    }
    array_free(&columns);
    array_free(&listing.rows);
}
