/* What the reports write alike. Whatever prints escapes its text; the caller frees what is
 * returned.
 */
#ifndef PROF_RENDER_SHOW_H
#define PROF_RENDER_SHOW_H

#include "common/grid.h"
#include "prof/render/reports.h"

#include <inttypes.h>

#define SHOW_FORMAT(at) __attribute__((format(printf, at, (at) + 1)))

void show_rule(FILE *out);

/* A title between two lines of dashes. */
void show_title(FILE *out, const char *format, ...) SHOW_FORMAT(2);

/* SpeedShop's "value: Label" row. */
void show_row(FILE *out, const char *label, const char *format, ...) SHOW_FORMAT(3);

/* The same for a value that it frees. */
void show_row_of(FILE *out, const char *label, char *value);

/* The line that opens an experiment's summary rows. */
void show_summary(FILE *out, const char *what, const char *experiment);

/* A paragraph, wrapped. */
void show_prose(FILE *out, const char *format, ...) SHOW_FORMAT(2);

/* Says how many rows of a list are not shown, if any. */
void show_omitted(FILE *out, size_t shown, size_t all);

double show_percent(double part, double whole);
const char *show_plural(uint64_t count);
char *show_bytes(uint64_t bytes);
char *show_duration(double seconds);

/* "rank 3", and in a column of ranks, "3"; for another process, its file's name. */
char *show_process(const struct process *process);
char *show_rank(const struct process *process);

/* SpeedShop's "function (dso: file, line)", with the function's own line or the place's. */
char *show_function(const struct function *function);
char *show_line(const struct place *place);

/* "function (file:line)", or without debug information, "function (dso)". */
char *show_site(const struct place *place);

/* An amount in a metric's unit, and one in the sampler's. */
char *show_amount(const struct metric *metric, double value);
char *show_value(const struct view *view, double value);

/* Two cells: an amount, and its percentage of the metric's total. */
void show_share(struct grid *grid, const struct metric *metric, double value);

/* How many of a long list's rows to print: unless -quit says otherwise, a screenful. */
size_t show_most(const struct request *request, size_t rows);

/* Calls `print` for each metric that the view lists. */
void show_metrics(const struct view *view, FILE *out,
                  void (*print)(const struct metric_view *, FILE *));

/* A row of the table, in its last column, for the callers of a stack node that has any. */
void show_callers_row(struct grid *grid, const struct view *view, uint32_t node);

/* Five cells: min, its rank, mean, max, its rank. */
#define SHOW_SPREAD_COLUMNS "min|<(rank)|mean|max|<(rank)"
void show_spread(struct grid *grid, const struct spread *spread, const process_array *members);

/* These add members to the open JSON object. */
void show_json_rank(struct json *json, const char *key, int rank);
void show_json_function(struct json *json, const struct function *function);
void show_json_place(struct json *json, const struct place *place);
void show_json_stack(struct json *json, const struct view *view, uint32_t node);
void show_json_times(struct json *json, const struct view *view, const struct times *times);
void show_json_spread(struct json *json, const char *key, const struct spread *spread,
                      const process_array *members);

#endif
