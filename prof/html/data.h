/* Writes the figures of the HTML report as JSON. prof/html/types.d.ts describes that JSON for the
 * script. It is no public format, because each page carries the script that reads it. */
#ifndef PROF_HTML_DATA_H
#define PROF_HTML_DATA_H

#include "analysis/layout/json_cells.h"
#include "analysis/layout/list.h"
#include "prof/html/lanes.h"

/* A metric's tables by segment. `frames` is the tree of stacks by function, for the flame graph. */
struct html_metric {
    const struct metric *metric;
    struct metric_tables tables;
    struct table total, frames;
};

/* What is derived from the profile for the page alone. */
struct html_figures {
    ARRAY(struct html_metric) metrics;
    struct lanes *lanes; /* NULL without a trace */
};

void html_metrics_make(struct html_figures *figures, const struct profile *profile);
void html_metrics_free(struct html_figures *figures);

/* Each text, function, place and process is written once, in a list of its kind. Everywhere else it
 * is written as its number in that list. */
enum html_name { HTML_TEXT, HTML_FUNCTION, HTML_PLACE, HTML_PROCESS, HTML_NAME_KINDS };

struct html_data {
    struct json json;
    const struct view *view;
    const struct html_figures *figures;
    size_t most_cells; /* in a table that may lose rows; a cell is a row in one segment */
    struct map named[HTML_NAME_KINDS];
    struct map quoted; /* the places whose source is wanted */
};

/* The caller frees the text. Returns NULL if memory runs out. */
char *html_data_make(const struct view *view, const struct html_figures *figures, size_t most_cells,
                     size_t *size);

/* Writes the number of a text, function, place or process: from 1, or 0 for NULL. */
void html_data_name(struct html_data *data, const char *key, enum html_name kind, const void *item);

/* Asks for the source around a place. */
void html_data_quote(struct html_data *data, const struct place *place);

/* Writes a whole number in an array. Printing it as an integer is several times faster. */
static inline void html_data_whole(struct json *json, double whole) {
    if (whole >= 0 && whole < 0x1p64)
        json_count(json, NULL, (uint64_t)whole);
    else
        json_real(json, NULL, whole);
}

/* A table whose first key is the segment. */
struct html_table {
    const struct table *table;
    const char *values;        /* the columns to write, heaviest first; NULL for all that merge */
    size_t most_cells;         /* light rows are dropped to stay near this; 0 keeps all */
    bool real_seconds;         /* its CELL_REAL columns hold seconds */
    const struct table *whole; /* the same table for the whole run, for its spreads; or NULL */
};

void html_table_write(struct html_data *data, const char *name, struct html_table table);

/* Each of these adds members to the outermost object. */
void html_options_write(struct html_data *data);
void html_experiments_write(struct html_data *data);
void html_metrics_write(struct html_data *data);
void html_findings_write(struct html_data *data);
void html_timeline_write(struct html_data *data);
void html_stuck_write(struct html_data *data);
void html_source_write(struct html_data *data);

#endif
