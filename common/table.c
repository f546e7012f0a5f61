#include "common/table.h"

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

size_t table_width(const char *text) {
    size_t width = 0;
    for (const char *end = text + strlen(text); text < end;) {
        uint32_t code = 0;
        size_t length = *text & 0x80 ? escape_decode(text, (size_t)(end - text), &code) : 0;
        width += length ? character_width(code) : 1;
        text += length ? length : 1;
    }
    return width;
}

static void add_cell(struct table *table, const char *text, size_t length) {
    size_t size = escape_into(NULL, 0, text, length) + 1;
    char *cell = array_extend(&table->cells, size);
    escape_into(cell, size, text, length);
    struct table_column *column = &table->columns.items[table->cell_count++ % table->columns.count];
    size_t width = table_width(cell);
    if (width > column->width && width <= WIDTH_MAX)
        column->width = width;
}

void table_columns(struct table *table, const char *format, ...) {
    char *headings = TEXT_OF_ARGUMENTS(format);
    for (const char *at = headings; *at; at += *at == '|') {
        bool left = *at == '<';
        at += left;
        size_t length = strcspn(at, "|");
        array_push(&table->columns, {left, 0});
        add_cell(table, at, length);
        at += length;
    }
    free(headings);
}

void table_take(struct table *table, char *text) {
    add_cell(table, text, strlen(text));
    free(text);
}

void table_cell(struct table *table, const char *format, ...) {
    table_take(table, TEXT_OF_ARGUMENTS(format));
}

void table_skip(struct table *table, size_t cells) {
    while (cells--)
        add_cell(table, "", 0);
}

void table_end_row(struct table *table) {
    while (table->cell_count % table->columns.count)
        table_skip(table, 1);
}

void table_print(struct table *table, FILE *out) {
    table_end_row(table);
    const char *cell = table->cells.items;
    size_t owed = 0; /* spaces wait for more text, so that no line ends in them */
    for (size_t i = 0; i < table->cell_count; i++, cell += strlen(cell) + 1) {
        const struct table_column *column = &table->columns.items[i % table->columns.count];
        size_t width = table_width(cell);
        size_t padding = width < column->width ? column->width - width : 0;
        owed += GAP + (column->left ? 0 : padding);
        if (*cell) {
            fprintf(out, "%*s%s", (int)owed, "", cell);
            owed = 0;
        }
        owed += column->left ? padding : 0;
        if ((i + 1) % table->columns.count == 0) {
            fputc('\n', out);
            owed = 0;
        }
    }
    array_free(&table->columns);
    array_free(&table->cells);
    table->cell_count = 0;
}
