/* A metric is something that an experiment measures by call stack, such as bytes allocated. It gets
 * the lists of functions, lines, calls and objects, the flame graph, the exports and sscompare. */
#ifndef ANALYSIS_MODEL_METRIC_H
#define ANALYSIS_MODEL_METRIC_H

#include "analysis/model/table.h"

#include <stdio.h>

struct results;
struct stacks;

/* A descriptor sets the fields up to the first blank line. */
struct metric {
    const char *name; /* for -metric, and in JSON */
    const char *unit;
    const char *title;            /* as in "in descending order by ..." */
    const char *heading, *events; /* of the text columns for a weight's value and for its count */
    /* Columns of the first source: the value, the number of events behind it, and the number of
     * those whose stacks are incomplete. The last two may be NULL. */
    const char *value, *count, *incomplete;
    /* For stacks that were derived from a call graph: columns of what the stacks leave out of the
     * inclusive value of a row's function, and of the call to it. Its count is then of calls. */
    const char *function_rest, *call_rest;
    /* For an estimate whose samples differ in weight: the column of the value's variance. */
    const char *variance;
    bool primary;      /* it is listed unless -metric chooses others */
    bool counts_calls; /* its value is a number of calls */
    bool sampled;      /* its value is estimated from samples */
    void (*print_summary)(const struct metric *metric, FILE *out); /* above its function list */
    /* A peak cannot be added up over segments. The page takes each process's highest row from the
     * table `peaks`, and then the stacks of that row's moment from the table `peak_stacks`. */
    const char *peaks, *peak_stacks;

    /* The descriptor's finish() may change the next six. */
    const char *experiment; /* its name for ssrun */
    const char *subject;    /* as in "30% of the ..." */
    const char *counts;     /* what a counter's event counts, or NULL if that is not known */
    bool stackless;         /* its samples have no callers */
    bool wall_time;         /* its samples include the time in which a thread does not run */
    double period;          /* what one sample is worth */

    const struct results *results;
    bool by_call; /* each of its stacks ends in a frame that names a call, such as MPI_Send */
    const struct column *value_column, *count_column, *function_rest_column, *call_rest_column;
    const struct column *variance_column;
    struct weight {
        uint64_t count;
        double value;
    } total;
    uint64_t total_incomplete;
};

typedef ARRAY(const struct metric *) metric_list;

/* The metric's weight in a row of the experiment's first source, or of a table made from it. */
static inline struct weight metric_weight(const struct metric *metric, const void *row) {
    return (struct weight){metric->count_column ? CELL(uint64_t, row, metric->count_column) : 0,
                           cell_number(row, metric->value_column)};
}

static inline void weight_add(struct weight *sum, struct weight weight) {
    sum->count += weight.count;
    sum->value += weight.value;
}

static inline bool weight_is_empty(struct weight weight) {
    return !weight.count && !(weight.value > 0);
}

static inline bool metric_is_call_graph(const struct metric *metric) {
    return metric->function_rest;
}

static inline bool metric_is_seconds(const struct metric *metric) {
    return strcmp(metric->unit, "seconds") == 0;
}

/* For a sampled metric: how far a share of its total may be off, with 95% confidence. This is the
 * distance to the farther end of the interval of Agresti and Coull, which also holds near 0 and 1.
 */
static inline double metric_share_error(const struct metric *metric, double share) {
    double count = (double)metric->total.count + 4;
    double adjusted = (fmin(share, 1) * (count - 4) + 2) / count;
    return fabs(adjusted - share) + 1.96 * sqrt(adjusted * (1 - adjusted) / count);
}

/* Returns NULL if the list has no metric of that name. */
const struct metric *metrics_find(const metric_list *metrics, const char *name);

/* The names with commas between them, or "none". See scratch.h for the result's lifetime. */
const char *metrics_names(const metric_list *metrics);

/* A row of any of the tables in struct metric_tables. Recursion counts once in `inclusive`. */
struct metric_row {
    struct row_keys keys;
    const char *metric, *unit;
    const struct place *callee; /* in a call, whose caller is the row's function */
    const char *path, *dso;     /* of the object; NULL for code outside any */
    double exclusive, inclusive;
    uint64_t exclusive_count, inclusive_count;
    double exclusive_error, inclusive_error; /* set by metric_tables_add_errors() */
    uint64_t depth; /* how often the function or call is on the stack that is being visited */
};

/* A metric's weights by function, source line, call and object. */
struct metric_tables {
    struct table functions, lines, calls, dsos;
};

/* With `by_segment`, the tables keep segments apart, and there are no objects. */
struct metric_tables metric_tables_make(bool by_segment);

/* Adds rows of the experiment's table "stacks", which must all have the same segment. */
void metric_tables_add(struct metric_tables *tables, const struct metric *metric,
                       const row_list *rows);

/* For a sampled metric, sets the errors of the functions and the lines, in the metric's unit. */
void metric_tables_add_errors(struct metric_tables *tables, const struct metric *metric);
void metric_tables_free(struct metric_tables *tables);

#endif
