#include "analysis/model/table.h"

#include "common/order.h"

#include <stdio.h>

static const struct column common_columns[] = {
    COLUMN(row_keys, stack, STACK, KEY),
    COLUMN(row_keys, thread, COUNT, KEY),
    COLUMN(row_keys, segment, COUNT, KEY),
    COLUMN(row_keys, process, PROCESS, FIRST),
    COLUMN(row_keys, site, SITE, FIRST),
    {"place", CELL_PLACE, MERGE_FIRST, .offset = offsetof(struct row_keys, site)},
    {"function", CELL_FUNCTION, MERGE_FIRST, .offset = offsetof(struct row_keys, site)},
    {0}};

const struct column *shape_next_column(const struct shape *shape, const char **names) {
    const char *name = *names + strspn(*names, " ");
    size_t length = strcspn(name, " ");
    *names = name + length;
    if (!length)
        return NULL;
    const struct column *lists[] = {shape->columns, common_columns};
    for (size_t i = 0; i < 2; i++)
        for (const struct column *column = lists[i]; column->name; column++)
            if (strncmp(column->name, name, length) == 0 && !column->name[length])
                return column;
    fprintf(stderr, "no table column is named \"%.*s\"\n", (int)length, name);
    abort();
}

struct table table_make(const struct shape *shape, const char *by) {
    struct table table = {.shape = shape};
    for (const struct column *column = shape->columns; column->name; column++) {
        if (column->merge > MERGE_FIRST) {
            table.merged = table.merged ?: column;
            table.merged_end = column + 1;
        }
    }
    for (const struct column *column; by && (column = shape_next_column(shape, &by));)
        table.keys[table.key_count++] = column;
    const struct column *lists[] = {common_columns, shape->columns};
    for (size_t i = 0; !by && i < 2; i++)
        for (const struct column *column = lists[i]; column->name; column++)
            if (column->merge == MERGE_KEY)
                table.keys[table.key_count++] = column;
    return table;
}

struct table table_like(const struct table *table) {
    struct table empty = table_make(table->shape, "");
    empty.key_count = table->key_count;
    empty.member = table->member;
    memcpy(empty.keys, table->keys, sizeof empty.keys);
    return empty;
}

inline double cell_number(const void *row, const struct column *column) {
    if (column_is_real(column))
        return CELL(double, row, column);
    if (column->type >= CELL_CHANGE && column->type <= CELL_NANOS)
        return (double)CELL(int64_t, row, column);
    return (double)CELL(uint64_t, row, column);
}

enum { KEY_WORDS_MAX = 3 * TABLE_KEYS_MAX };

/* Copies the row's keys to `words`, and returns their size in bytes. */
static size_t gather_keys(const struct table *table, const void *row, uint64_t *words) {
    uint64_t *word = words;
    for (size_t i = 0; i < table->key_count; i++) {
        const struct column *key = table->keys[i];
        memcpy(word++, (const char *)row + key->offset, sizeof *word);
        const struct place *place = (const struct place *)(uintptr_t)word[-1];
        if (key->type == CELL_FUNCTION && place) {
            word[-1] = (uintptr_t)place->function;
        } else if (key->type == CELL_SITE && place) {
            struct site_key site = place_site_key(place);
            word[-1] = site.function;
            *word++ = site.file;
            *word++ = site.line;
        }
    }
    return (size_t)(word - words) * sizeof *word;
}

void *table_find(const struct table *table, const void *row) {
    uint64_t words[KEY_WORDS_MAX];
    size_t index = map_find(&table->index, words, gather_keys(table, row, words));
    return index == MAP_MISSING ? NULL : table->numbered.items[index];
}

size_t table_number(struct table *table, const void *row) {
    uint64_t words[KEY_WORDS_MAX];
    return map_add(&table->index, words, gather_keys(table, row, words), NULL);
}

static void add_to_spread(const struct table *table, void *own, const void *row,
                          const struct column *column) {
    spread_add(&CELL(struct spread, own, column), table->member,
               *(const double *)((const char *)row + column->of));
}

/* Saturates, because the times of a damaged file can overflow a sum. */
static void add_nanos(int64_t *sum, int64_t more) {
    if (__builtin_add_overflow(*sum, more, sum))
        *sum = INT64_MAX;
}

static void merge_row(const struct table *table, void *own, const void *row) {
    bool replaces = false;
    for (const struct column *column = table->merged; column != table->merged_end; column++) {
        if (column->merge == MERGE_SUM) {
            if (column->type == CELL_SPREAD)
                add_to_spread(table, own, row, column);
            else if (column_is_real(column))
                CELL(double, own, column) += CELL(double, row, column);
            else if (column->type == CELL_NANOS)
                add_nanos(&CELL(int64_t, own, column), CELL(int64_t, row, column));
            else
                CELL(uint64_t, own, column) += CELL(uint64_t, row, column);
        } else if (column->merge == MERGE_SAME) {
            if (CELL(const char *, own, column) != CELL(const char *, row, column))
                CELL(const char *, own, column) = NULL;
        } else if (column->merge > MERGE_SUM) {
            if (column->merge != MERGE_WITH) {
                double old = cell_number(own, column), new = cell_number(row, column);
                replaces = column->merge == MERGE_MIN ? new < old : new > old;
            }
            if (replaces)
                memcpy((char *)own + column->offset, (const char *)row + column->offset, 8);
        }
    }
}

/* Rows fill each block from its end. Blocks grow with the table, up to a limit. */
void *table_append(struct table *table, const void *row) {
    enum { BLOCK_ROWS_MIN = 8, BLOCK_ROWS_MAX = 1024 };
    size_t size = table->shape->size, count = table->numbered.count;
    if (!table->room) {
        table->room = BLOCK_ROWS_MIN + (count < BLOCK_ROWS_MAX ? 2 * count : BLOCK_ROWS_MAX);
        array_push(&table->blocks, memory_resize(NULL, table->room, size));
    }
    void *own =
        memcpy(table->blocks.items[table->blocks.count - 1] + --table->room * size, row, size);
    return *array_append(&table->rows) = *array_append(&table->numbered) = own;
}

void *table_add(struct table *table, const void *row) {
    uint64_t words[KEY_WORDS_MAX];
    bool added;
    size_t index = map_add(&table->index, words, gather_keys(table, row, words), &added);
    if (!added) {
        merge_row(table, table->numbered.items[index], row);
        return table->numbered.items[index];
    }
    void *own = table_append(table, row);
    for (const struct column *column = table->merged; column != table->merged_end; column++) {
        if (column->type == CELL_SPREAD) {
            CELL(struct spread, own, column) = (struct spread){0};
            add_to_spread(table, own, row, column);
        }
    }
    return own;
}

void table_finish(struct table *table, const process_array *members) {
    for (const struct column *column = table->merged; column != table->merged_end; column++)
        if (column->type == CELL_SPREAD)
            array_each (row, &table->numbered)
                spread_finish_over(&CELL(struct spread, *row, column), members);
}

static int compare_cells(const void *a, const void *b, const struct column *column) {
    if (column->type == CELL_TEXT)
        return names_compare(CELL(const char *, a, column), CELL(const char *, b, column));
    if (column->type == CELL_PROCESS) {
        const struct process *x = CELL(struct process *, a, column);
        const struct process *y = CELL(struct process *, b, column);
        return x && y ? ORDER(x->rank, y->rank) ?: strcmp(x->file, y->file) : !y - !x;
    }
    if (column->type == CELL_CALL) {
        const struct call_site *x = CELL(struct call_site *, a, column);
        const struct call_site *y = CELL(struct call_site *, b, column);
        return x && y ? ORDER(x->id, y->id) : !x - !y;
    }
    if (column->type >= CELL_PLACE && column->type <= CELL_FUNCTION) {
        const struct place *x = CELL(struct place *, a, column);
        const struct place *y = CELL(struct place *, b, column);
        if (!x || !y)
            return !x - !y;
        return column->type == CELL_FUNCTION ? function_compare(x->function, y->function)
                                             : place_compare(x, y);
    }
    double x = cell_number(a, column), y = cell_number(b, column);
    return column->rounded ? ORDER((float)x, (float)y) : ORDER(x, y);
}

struct order {
    struct {
        const struct column *column;
        int sign;
    } steps[2 * TABLE_KEYS_MAX];
    size_t count;
};

static int compare_rows(const void *left, const void *right, void *context) {
    const struct order *order = context;
    int result = 0;
    for (size_t i = 0; !result && i < order->count; i++)
        result = order->steps[i].sign *
                 compare_cells(*(void *const *)left, *(void *const *)right, order->steps[i].column);
    return result;
}

void table_sort(const struct table *table, row_list *rows, const char *names) {
    struct order order = {0};
    for (; *(names += strspn(names, " ")); order.count++) {
        order.steps[order.count].sign = *names == '-' ? -1 : 1;
        names += *names == '-';
        order.steps[order.count].column = shape_next_column(table->shape, &names);
    }
    for (size_t i = 0; i < table->key_count; i++, order.count++) {
        order.steps[order.count].sign = 1;
        order.steps[order.count].column = table->keys[i];
    }
    if (rows->count)
        qsort_r(rows->items, rows->count, sizeof *rows->items, compare_rows, &order);
}

void table_free(struct table *table) {
    if (!table->numbered.count && !map_count(&table->index))
        return;
    for (const struct column *column = table->shape->columns; column->name; column++)
        if (column->type == CELL_ROWS)
            array_each (row, &table->numbered)
                free(CELL(row_list, *row, column).items);
    array_free_pointers(&table->blocks);
    table->room = 0;
    array_free(&table->rows);
    array_free(&table->numbered);
    map_free(&table->index);
}
