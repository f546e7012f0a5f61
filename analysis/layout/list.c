/* Chooses a list's rows and columns, for all renderings alike. */
#include "analysis/layout/list.h"

static bool keeps_row(const struct listing *listing, const struct row_keys *row) {
    const struct filter *filter = listing->view->filter;
    if (listing->list->keeps)
        return listing->list->keeps(filter, row);
    for (size_t i = 0; i < listing->table->key_count; i++)
        if (listing->table->keys[i]->offset == offsetof(struct row_keys, site))
            return filter_keeps_function(filter, row->site->function, NULL);
    return true;
}

struct listing listing_out_of(const struct view *view, const struct list *list,
                              const struct table *table, double total) {
    struct listing listing = {view, list, .table = table};
    const struct column *weight = list->weight ? shape_column(table->shape, list->weight) : NULL;
    const struct column *needs = list->needs ? shape_column(table->shape, list->needs) : NULL;
    array_each (row, &table->rows) {
        if (needs && cell_number(*row, needs) == 0)
            continue;
        array_push(&listing.rows, *row);
        listing.total += weight ? cell_number(*row, weight) : 0;
    }
    listing.total = isnan(total) ? listing.total : total;
    listing.all = listing.rows.count;
    const char *names = list->amounts ?: "";
    const struct column *amount;
    for (double *sum = listing.amounts; (amount = shape_next_column(table->shape, &names)); sum++)
        array_each (row, &listing.rows)
            *sum += fmax(cell_figure(*row, amount), 0);
    if (list->order)
        table_sort(table, &listing.rows, list->order);
    struct cut cut = {&view->filter->quit, .total = listing.total};
    bool cuts = weight || (list->quits_by_rows && cut.quit->kind == QUIT_ROWS);
    array_keep(&listing.rows, row,
               keeps_row(&listing, *row) &&
                   (!cuts || cut_keeps(&cut, weight ? cell_number(*row, weight) : 0)));
    return listing;
}

struct listing listing_of(const struct view *view, const struct list *list,
                          const struct table *table) {
    return listing_out_of(view, list, table, NAN);
}

struct listing listing_in(const struct view *view, const struct list *list,
                          const struct results *results) {
    struct listing listing = listing_of(view, list, results_table(results, list->table));
    listing.results = results;
    return listing;
}

column_array list_columns(const struct table *table, const char *names) {
    column_array columns = {0};
    for (size_t i = 0; !names && i < table->key_count; i++)
        if (!table->keys[i]->hidden)
            array_push(&columns, *table->keys[i]);
    for (names = names ?: "*"; *(names += strspn(names, " "));) {
        int length = (int)strcspn(names, "= ");
        if (*names == '*') {
            for (const struct column *column = table->shape->columns; column->name; column++)
                if (!column->hidden && column->merge != MERGE_KEY)
                    array_push(&columns, *column);
            names++;
            continue;
        }
        const char *key = names[length] == '=' ? scratch_printf("%.*s", length, names) : NULL;
        names += key ? length + 1 : 0;
        struct column column = *shape_next_column(table->shape, &names);
        column.name = key ?: column.name;
        array_push(&columns, column);
    }
    return columns;
}
