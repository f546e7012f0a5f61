/* The reports that do not belong to one experiment. Each has a file of its own, with its text, JSON
 * and CSV side by side. A function for JSON adds members to the open object. */
#ifndef PROF_REPORTS_REPORTS_H
#define PROF_REPORTS_REPORTS_H

#include "analysis/layout/json_cells.h"
#include "prof/reports/report.h"

void heading_text(const struct report *report, FILE *out);
void heading_json(const struct report *report, struct json *json);

void phases_text(const struct report *report, FILE *out);
void phases_json(const struct report *report, struct json *json);
void phases_csv(const struct report *report, FILE *out);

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
