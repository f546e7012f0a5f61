/* The reports that do not belong to one experiment. Each has a file of its own, with its text, JSON
 * and CSV side by side. A function for JSON adds members to the open object. */
#ifndef PROF_REPORTS_REPORTS_H
#define PROF_REPORTS_REPORTS_H

#include "analysis/layout/json_cells.h"
#include "prof/reports/report.h"

/* The listing's first line, the rows that say what ran, and the minor notes that end it. */
void heading_title(const struct report *report, FILE *out);
void heading_text(const struct report *report, bool after_summary, FILE *out);
void heading_notes(const struct report *report, FILE *out);
void heading_json(const struct report *report, struct json *json);

/* The program that the user cares about: a rank, or else the program that the first process ran
 * last. Following its execs passes over wrappers such as env. Helpers are passed over too. */
const struct process *heading_target(const struct profile *profile);

/* As in "the phase solve", or NULL if the whole run is selected. See scratch.h. */
const char *heading_selection(const struct read_options *options);

/* If the summary is printed alone, it also has the warnings that fit on its screen. */
void summary_text(const struct report *report, bool alone, FILE *out);
void summary_json(const struct report *report, struct json *json);

void phases_text(const struct report *report, FILE *out);
void phases_json(const struct report *report, struct json *json);
void phases_csv(const struct report *report, FILE *out);

void series_text(const struct report *report, FILE *out);
void series_json(const struct report *report, struct json *json);
void series_csv(const struct report *report, FILE *out);
void series_check(const struct run_series *series, struct warnings *warnings); /* of missing data */

void usage_text(const struct report *report, FILE *out);
void usage_json(const struct report *report, struct json *json);
void usage_csv(const struct report *report, FILE *out);

void threads_text(const struct report *report, FILE *out);
void threads_json(const struct report *report, struct json *json);
void threads_csv(const struct report *report, const metric_list *metrics, FILE *out);

/* The reports on one metric. */
void functions_text(const struct metric_lists *lists, FILE *out);
void functions_json(const struct metric_lists *lists, struct json *json);
void dsos_text(const struct metric_lists *lists, FILE *out);
void dsos_json(const struct metric_lists *lists, struct json *json);
void lines_text(const struct metric_lists *lists, FILE *out);
void lines_json(const struct metric_lists *lists, struct json *json);
void source_text(const struct metric_lists *lists, FILE *out);
void butterfly_text(const struct metric_lists *lists, FILE *out);
void butterfly_json(const struct metric_lists *lists, struct json *json);

#endif
