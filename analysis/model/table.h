/* The one container for a profile's figures: a table that describes its own columns.
 *
 * A row is a plain struct that starts with struct row_keys. A shape lists the struct's members as
 * columns, each with a name, a type and a rule for merging. A table groups rows by some of the
 * columns, its keys: adding a row merges it into the row that has the same keys. Code that knows
 * only the shape can therefore merge, sort, pack and print any table. */
#ifndef ANALYSIS_MODEL_TABLE_H
#define ANALYSIS_MODEL_TABLE_H

#include "analysis/model/spread.h"
#include "analysis/symbols/symbols.h"

#include <math.h>
#include <stddef.h>

/* What a thread does at a site: it makes a call, works in a parallel region, or waits for other
 * threads, at a barrier or otherwise. */
enum site_role { SITE_CALL, SITE_REGION, SITE_BARRIER, SITE_WAIT };

/* A call at a source line, such as MPI_Send at halo.c:88. */
struct call_site {
    const char *call;
    const struct place *place;
    uint32_t id;            /* numbers the sites from 0, and decides their order */
    const char *experiment; /* the one that recorded the calls, such as "mpi" */
    enum site_role role;
};

/* Every cell takes 8 bytes, except for the last two types. */
enum cell_type {
    CELL_COUNT,    /* uint64_t */
    CELL_BYTES,    /* uint64_t */
    CELL_FLAG,     /* uint64_t, true unless it is 0 */
    CELL_CHANGE,   /* int64_t: bytes gained or lost */
    CELL_NUMBER,   /* int64_t, such as a rank; unknown if it is negative */
    CELL_NANOS,    /* int64_t: nanoseconds, shown as seconds; unknown if it is negative */
    CELL_REAL,     /* double; unknown if it is not finite */
    CELL_SECONDS,  /* the same; a decoder gives ticks */
    CELL_MOMENT,   /* seconds since the run started; a decoder gives ticks since its process did */
    CELL_TEXT,     /* const char *, interned, or NULL */
    CELL_CHOICE,   /* uint64_t: an index into the column's `choices` */
    CELL_CALL,     /* const struct call_site *, or NULL */
    CELL_PLACE,    /* const struct place * */
    CELL_SITE,     /* the same, but places with one function name, file and line count as equal */
    CELL_FUNCTION, /* the same, standing for the place's function */
    CELL_STACK,    /* uint64_t: a node of the profile's stacks; see decoder_stack() */
    CELL_PROCESS,  /* const struct process *; a decoder leaves it NULL */
    CELL_SPREAD,   /* struct spread: how the column `of` varies over the processes */
    CELL_ROWS,     /* row_list: rows of another table that belong to this row */
};

enum merge_rule {
    MERGE_KEY,   /* tells rows apart; a table that is not grouped by it keeps the first value */
    MERGE_FIRST, /* keeps the first value; also for what is derived after merging, such as a stack
                  */
    MERGE_SUM,
    MERGE_MIN,
    MERGE_MAX,
    MERGE_WITH, /* comes from the same row as the nearest MERGE_MIN or MERGE_MAX column above */
    MERGE_SAME, /* a text that becomes NULL once two rows differ in it */
};

struct column {
    const char *name;
    enum cell_type type;
    enum merge_rule merge;
    size_t offset;
    size_t of;                  /* for CELL_SPREAD: the offset of a double in the row */
    const char *const *choices; /* for CELL_CHOICE: the name of each value */
    bool hidden;                /* JSON and CSV show it only where a list names it */
    /* Sort by the value in single precision. Equal sums can differ in their last bits, and then
     * those must not decide the order. */
    bool rounded;
};

/* The column for a member of `struct row`. More fields of struct column may follow. */
#define COLUMN(row, member, TYPE, MERGE, ...)                                                      \
    { #member, CELL_##TYPE, MERGE_##MERGE, .offset = offsetof(struct row, member), __VA_ARGS__ }

/* Every shape has these columns without listing them: "process", "stack", "thread", "segment", and
 * for the member `site`, the three columns "site", "place" and "function". */
struct row_keys {
    const struct process *process;
    const struct place *site; /* where the stack ends */
    uint64_t stack, thread;
    uint64_t segment; /* see segments.h */
};

struct shape {
    size_t size;                  /* of a row */
    const struct column *columns; /* ends with a zeroed column */
};

#define SHAPE(row, ...)                                                                            \
    {                                                                                              \
        sizeof(struct row), (const struct column[]) {                                              \
            __VA_ARGS__, {                                                                         \
                0                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }

typedef ARRAY(void *) row_list;

#define rows_each(type, row, list)                                                                 \
    for (type **row##_at = (type **)(list)->items, *row;                                           \
         row##_at && row##_at < (type **)(list)->items + (list)->count && (row = *row##_at, true); \
         row##_at++)

enum { TABLE_KEYS_MAX = 12 };

/* A table owns its rows, and the row_lists in them. A row never moves. */
struct table {
    const struct shape *shape;
    const struct column *keys[TABLE_KEYS_MAX];
    size_t key_count;
    const struct column *merged, *merged_end; /* the span of the columns that merging changes */
    row_list rows;                            /* may be sorted or shortened at any time */
    row_list numbered;                        /* in the order of `index` */
    struct map index;
    ARRAY(char *) blocks; /* the rows' memory */
    size_t room;          /* for more rows in the last block */
    size_t member;        /* for spreads: the number of the process whose rows are being added */
};

/* Returns an empty table. `by` names its keys, with spaces between them. NULL stands for the stack,
 * the thread, the segment and every MERGE_KEY column. */
struct table table_make(const struct shape *shape, const char *by);

/* Returns an empty table with the same shape and keys. */
struct table table_like(const struct table *table);

/* Merges a row into the table, and returns the table's own row. */
void *table_add(struct table *table, const void *row);

/* Appends a row without looking for its keys or entering them in the index. */
void *table_append(struct table *table, const void *row);

/* Returns the table's row that has the same keys as `row`, or NULL. */
void *table_find(const struct table *table, const void *row);

/* For a table that gets no rows: numbers the distinct keys of the rows that it is shown, from 0. */
size_t table_number(struct table *table, const void *row);

/* Completes the spreads, once the rows of all `members` have been added. */
void table_finish(struct table *table, const process_array *members);

/* Sorts rows of the table by the columns that `order` names, and then by the table's keys. A name
 * that starts with "-" sorts in descending order. */
void table_sort(const struct table *table, row_list *rows, const char *order);

void table_free(struct table *table);

/* Returns the column that the first word of `*names` names, and moves `*names` past that word.
 * Returns NULL at the end. An unknown name is a mistake in the source, and ends the program. */
const struct column *shape_next_column(const struct shape *shape, const char **names);

static inline const struct column *shape_column(const struct shape *shape, const char *name) {
    return shape_next_column(shape, &name);
}

/* One cell of a row, as a value of the C type that its cell_type gives. */
#define CELL(type, row, column) (*(type *)((char *)(row) + (column)->offset))

static inline bool column_is_real(const struct column *column) {
    return column->type >= CELL_REAL && column->type <= CELL_MOMENT;
}

/* The value of a cell of any numeric type. */
double cell_number(const void *row, const struct column *column);

/* The same as it is shown: nanoseconds become seconds, or NAN if they are unknown. */
static inline double cell_figure(const void *row, const struct column *column) {
    double number = cell_number(row, column);
    return column->type != CELL_NANOS ? number : number < 0 ? NAN : number / 1e9;
}

/* The text of a CELL_TEXT or a CELL_CHOICE. */
static inline const char *cell_string(const void *row, const struct column *column) {
    return column->choices ? column->choices[CELL(uint64_t, row, column)]
                           : CELL(const char *, row, column);
}

#endif
