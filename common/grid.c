#include "common/grid.h"

#include "common/escape.h"
#include "common/text.h"

#include <locale.h>
#include <wchar.h>

/* A longer cell pushes only its own row aside. */
enum { GAP = 2, WIDTH_MAX = 48 };

static size_t character_width(uint32_t code) {
    static locale_t utf8;
    static bool tried;
    if (!tried)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    tried = true;
    if (!utf8)
        return 1;
    locale_t previous = uselocale(utf8);
    int width = wcwidth((wchar_t)code);
    uselocale(previous);
    return width < 0 ? 1 : (size_t)width;
}

size_t grid_width(const char *text) {
    size_t width = 0;
    for (const char *end = text + strlen(text); text < end;) {
        uint32_t code = 0;
        size_t length = *text & 0x80 ? escape_decode(text, (size_t)(end - text), &code) : 0;
        width += length ? character_width(code) : 1;
        text += length ? length : 1;
    }
    return width;
}

static void add_cell(struct grid *grid, const char *text, size_t length) {
    size_t size = escape_into(NULL, 0, text, length) + 1;
    char *cell = array_extend(&grid->cells, size);
    escape_into(cell, size, text, length);
    struct grid_column *column = &grid->columns.items[grid->cell_count++ % grid->columns.count];
    size_t width = grid_width(cell);
    if (width > column->width && width <= WIDTH_MAX)
        column->width = width;
}

void grid_columns(struct grid *grid, const char *format, ...) {
    char *headings = TEXT_OF_ARGUMENTS(format);
    for (const char *at = headings; *at; at += *at == '|') {
        bool left = *at == '<';
        at += left;
        size_t length = strcspn(at, "|");
        array_push(&grid->columns, {left, 0});
        add_cell(grid, at, length);
        at += length;
    }
    free(headings);
}

void grid_text(struct grid *grid, const char *text) {
    add_cell(grid, text, strlen(text));
}

void grid_cell(struct grid *grid, const char *format, ...) {
    char *text = TEXT_OF_ARGUMENTS(format);
    grid_text(grid, text);
    free(text);
}

void grid_skip(struct grid *grid, size_t cells) {
    while (cells--)
        add_cell(grid, "", 0);
}

void grid_end_row(struct grid *grid) {
    while (grid->cell_count % grid->columns.count)
        grid_skip(grid, 1);
}

void grid_print(struct grid *grid, FILE *out) {
    grid_end_row(grid);
    const char *cell = grid->cells.items;
    size_t owed = 0; /* spaces wait for more text, so that no line ends in them */
    for (size_t i = 0; i < grid->cell_count; i++, cell += strlen(cell) + 1) {
        const struct grid_column *column = &grid->columns.items[i % grid->columns.count];
        size_t width = grid_width(cell);
        size_t padding = width < column->width ? column->width - width : 0;
        owed += GAP + (column->left ? 0 : padding);
        if (*cell) {
            fprintf(out, "%*s%s", (int)owed, "", cell);
            owed = 0;
        }
        owed += column->left ? padding : 0;
        if ((i + 1) % grid->columns.count == 0) {
            fputc('\n', out);
            owed = 0;
        }
    }
    array_free(&grid->columns);
    array_free(&grid->cells);
    grid->cell_count = 0;
}
