/* Prints a list as text. */
#include "analysis/layout/list.h"
#include "common/text.h"

#include <math.h>

enum { CALLERS_SHOWN = 3, USUAL_DIGITS = 4 };

static const char *real_text(const struct field *field, double value) {
    if (field->format == FIELD_PERCENT)
        return isnan(value) ? "-" : scratch_printf("%.1f%%", 100 * value);
    if (isnan(value))
        return "";
    return field->format == FIELD_DURATION
               ? show_duration(value)
               : scratch_printf("%.*f", field->digits ?: USUAL_DIGITS, value);
}

static const char *integer_text(const struct field *field, enum cell_type type, uint64_t value) {
    if (type == CELL_NUMBER && (int64_t)value < 0)
        return "";
    if (field->format == FIELD_BYTES || (type == CELL_BYTES && field->format == FIELD_USUAL))
        return show_bytes(value);
    if (type == CELL_CHANGE && field->format == FIELD_USUAL)
        return scratch_printf("%+" PRId64, (int64_t)value);
    return scratch_printf("%" PRIu64, value);
}

static const char *cell_text(const struct field *field, const struct shape *shape, const void *row,
                             const struct column *column) {
    if (field->choices)
        return field->choices[CELL(uint64_t, row, column)];
    if (column->type == CELL_TEXT || column->type == CELL_CHOICE)
        return cell_string(row, column) ?: "";
    if (column->type == CELL_CALL)
        return show_call(CELL(struct call_site *, row, column));
    if (column->type == CELL_PROCESS)
        return (field->format == FIELD_BARE ? show_rank
                                            : show_process)(CELL(struct process *, row, column));
    if (column->type == CELL_FUNCTION)
        return show_function(CELL(struct place *, row, column)->function);
    if (column->type == CELL_SITE || column->type == CELL_PLACE)
        return show_site(CELL(struct place *, row, column));
    uint64_t divisor = field->per ? CELL(uint64_t, row, shape_column(shape, field->per)) : 1;
    if (column_is_real(column) || column->type == CELL_NANOS)
        return real_text(field, divisor ? cell_figure(row, column) / (double)divisor : NAN);
    return integer_text(field, column->type, divisor ? CELL(uint64_t, row, column) / divisor : 0);
}

void listing_add_fields(const struct listing *listing, const void *row, size_t count,
                        struct grid *grid) {
    const struct shape *shape = listing->table->shape;
    for (size_t i = 0; i < count && listing->list->fields[i].heading; i++) {
        const struct field *field = &listing->list->fields[i];
        const struct column *column = shape_column(shape, field->column);
        if (column->type == CELL_SPREAD)
            show_spread(grid, &CELL(struct spread, row, column));
        else
            grid_text(grid, field->text ? field->text(row) : cell_text(field, shape, row, column));
        if (field->share)
            grid_cell(grid, "%.1f%%", show_percent(cell_number(row, column), listing->total));
    }
}

/* Shows the nearest callers, up to main(). */
static void add_callers(struct grid *grid, const struct stack_node *nodes, uint64_t node) {
    struct text text = {0};
    for (int shown = 0; shown < CALLERS_SHOWN && nodes[node].caller; shown++) {
        if (strcmp(nodes[node].place->function->name, "main") == 0)
            break;
        node = nodes[node].caller;
        text_add(&text, "%sfrom %s", shown ? ", " : "  ", show_frame(nodes[node].place));
    }
    if (text.bytes.count)
        show_below(grid, "%s", scratch_keep(text_take(&text)));
}

static int digits_of(const struct list *list, const struct column *column) {
    for (size_t i = 0; i < FIELDS_MAX; i++)
        if (list->fields[i].digits && strcmp(list->fields[i].column, column->name) == 0)
            return list->fields[i].digits;
    return USUAL_DIGITS;
}

bool listing_is_zero(const struct listing *listing, const void *row) {
    const char *names = listing->list->amounts;
    if (!names || !filter_folds_zeros(listing->view->filter))
        return false;
    const struct column *column;
    for (size_t i = 0; (column = shape_next_column(listing->table->shape, &names)); i++) {
        double value = fmax(cell_figure(row, column), 0), total = listing->amounts[i];
        if (column->type == CELL_BYTES
                ? show_percent(value, total) >= 0.05
                : !show_is_zero(value, digits_of(listing->list, column), total))
            return false;
    }
    return true;
}

/* Takes the rows of zeros out, and returns their seconds. */
static double fold_zeros(struct listing *listing) {
    double seconds = 0;
    array_each (row, &listing->rows)
        if (listing_is_zero(listing, *row))
            seconds +=
                cell_figure(*row, shape_column(listing->table->shape, listing->list->amounts));
    array_keep(&listing->rows, row, !listing_is_zero(listing, *row));
    return seconds;
}

void listing_print(struct listing listing, const void *last, FILE *out) {
    const struct list *list = listing.list;
    if (!listing.all && !list->even_empty)
        return;
    size_t chosen = listing.rows.count;
    double zero_seconds = fold_zeros(&listing);
    size_t others = listing.rows.count;
    if (!list->unabridged)
        listing.rows.count = filter_screenful(listing.view->filter, others);
    bool cut =
        listing.rows.count < others || (listing.view->filter->quit.implied && chosen < listing.all);
    size_t zeros = cut ? 0 : chosen - others;
    if (list->title)
        show_title(out, "%s", list->title);
    struct grid grid = {0};
    for (size_t i = 0; i < FIELDS_MAX && list->fields[i].heading; i++)
        grid_columns(&grid, "%s", list->fields[i].heading);
    array_each (row, &listing.rows) {
        listing_add_fields(&listing, *row, FIELDS_MAX, &grid);
        if (list->callers)
            add_callers(&grid, listing.view->profile->stacks.nodes.items,
                        CELL(uint64_t, *row, shape_column(listing.table->shape, list->callers)));
        if (list->below)
            list->below(&listing, *row, &grid);
    }
    if (last)
        listing_add_fields(&listing, last, FIELDS_MAX, &grid);
    grid_print(&grid, out);
    show_zeros(out, zeros, zero_seconds);
    show_omitted(out, listing.rows.count + zeros, listing.all);
    array_free(&listing.rows);
}
