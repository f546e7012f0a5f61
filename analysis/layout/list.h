/* A list says how to lay out a table: which rows, in which order, and with which columns. One list
 * serves the text listing, JSON, CSV and the HTML page. */
#ifndef ANALYSIS_LAYOUT_LIST_H
#define ANALYSIS_LAYOUT_LIST_H

#include "analysis/layout/filter.h"
#include "analysis/layout/show.h"
#include "analysis/model/profile.h"
#include "common/json.h"

/* A profile, and the user's choice of its rows. Totals and shares stay those of the profile. */
struct view {
    const struct profile *profile;
    const struct filter *filter;
    bool
        has_summary; /* the listing starts with the run's summary, so its notes need no repeating */
};

enum field_format {
    FIELD_USUAL,    /* as suits the column's type: "1.23 kB", "0.0123", "rank 3" */
    FIELD_BARE,     /* bytes as a plain number, and a rank without the word "rank" */
    FIELD_BYTES,    /* a CELL_NUMBER as bytes */
    FIELD_DURATION, /* seconds with a unit: "12.3 ms" */
    FIELD_PERCENT,  /* a fraction as a percentage, and "-" if it is unknown */
};

/* A column of a list in text, or on the page. An unknown value leaves its cell empty. */
struct field {
    const char *heading; /* in text, as for grid_columns(); names every cell that the field fills */
    const char *column;
    enum field_format format;
    int digits;      /* after the decimal point; 0 gives 4 */
    const char *per; /* divide by this column, which gives a mean */
    bool share; /* add the value's share of the list's total weight; in text, as a second cell */
    const char *(*text)(const void *row); /* in text, makes the cell in place of the column */
    const char *const *choices;           /* in text, other names for the values of a CELL_CHOICE */
    const char *hint;                     /* on the page, explains the heading */
    const char *metric; /* on the page, shows this metric's value at the row's site */
};

enum { FIELDS_MAX = 15, NESTING_MAX = 4, AMOUNTS_MAX = 4 };

struct listing;

/* An array of lists ends with a zeroed one. */
struct list {
    const char *table; /* the name of one of the experiment's tables */
    const char *name;  /* its key in JSON, and its name for -table; NULL if it is only for text */
    const char *title; /* NULL if it is not for text */

    const char *weight; /* the column that -quit cuts by; NULL if -quit does not apply */
    const char *order;  /* as for table_sort(); NULL keeps the table's order */
    const char *needs;  /* rows with 0 in this column are no part of the list */
    /* Whether -only, -exclude and -dso keep a row. By default the row's site decides, if the table
     * is grouped by one. */
    bool (*keeps)(const struct filter *filter, const void *row);

    /* The columns in JSON and CSV, with spaces between them; "key=column" renames one. "*" stands
     * for all that are not hidden, and NULL for the table's keys followed by those. */
    const char *columns;
    const struct list *nested; /* lays out the rows in a CELL_ROWS column */

    struct field fields[FIELDS_MAX];
    /* Columns of times or bytes, with spaces between them. The text sums up in one line the rows
     * that are next to nothing in all of these; see listing_is_zero(). The first is a time. */
    const char *amounts;
    bool quits_by_rows;  /* it has no weight, but -quit N still keeps only N rows */
    bool unabridged;     /* the text shows all its rows, and not a screenful */
    bool even_empty;     /* the text shows the headings even if there are no rows */
    const char *callers; /* a CELL_STACK column; the text shows its callers below each row */
    /* Adds further rows of text below a row. */
    void (*below)(const struct listing *listing, const void *row, struct grid *grid);
};

/* The rows of a table that a list shows. A rendering or listing_free() frees them. */
struct listing {
    const struct view *view;
    const struct list *list;
    const struct table *table;
    const struct results *results; /* that hold the table, or NULL */
    row_list rows;
    size_t all;                  /* how many there are without the filter */
    double total;                /* the weight of all those */
    double amounts[AMOUNTS_MAX]; /* the sums of the list's `amounts` over all those */
};

struct listing listing_of(const struct view *view, const struct list *list,
                          const struct table *table);

/* The same, where shares are of `total` and not of the sum of the rows' weights. */
struct listing listing_out_of(const struct view *view, const struct list *list,
                              const struct table *table, double total);

/* The same for one of an experiment's lists. */
struct listing listing_in(const struct view *view, const struct list *list,
                          const struct results *results);

/* The three renderings. Each frees the listing's rows.
 *
 * listing_print() prints the title, the rows, and how many were left out; or nothing if the list
 * has no rows even without the filter. `last` is a further row, such as a total, or NULL. */
void listing_print(struct listing listing, const void *last, FILE *out);
void listing_json(struct listing listing, const char *key, struct json *json);
void listing_csv(struct listing listing, bool with_header, FILE *out);

/* Writes the rows with other columns than the list's, and does not free them. */
void listing_json_as(const struct listing *listing, const char *key, const char *columns,
                     struct json *json);

static inline void listing_free(struct listing *listing) {
    array_free(&listing->rows);
}

/* Whether the text leaves a row out: each of its times prints as zero, and each of its amounts is
 * 0.0% of the list's. */
bool listing_is_zero(const struct listing *listing, const void *row);

/* Adds one row's first `count` fields to a grid. */
void listing_add_fields(const struct listing *listing, const void *row, size_t count,
                        struct grid *grid);

/* Adds one row's columns to the open JSON object. `columns` is as in struct list. */
void listing_json_cells(const struct listing *listing, const void *row, const char *columns,
                        struct json *json);

/* Returns the columns that a text such as `columns` in struct list names. The caller frees them. */
typedef ARRAY(struct column) column_array;
column_array list_columns(const struct table *table, const char *columns);

/* Adds an experiment's totals, and each of its lists that has a name, to the open JSON object. */
void results_json_members(const struct results *results, const struct view *view,
                          struct json *json);

#endif
