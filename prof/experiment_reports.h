/* The summaries and sites of the fpe, heap and io experiments. */
#ifndef PROF_EXPERIMENT_REPORTS_H
#define PROF_EXPERIMENT_REPORTS_H

#include "prof/render/reports.h"

void fpe_text(const struct view *view, FILE *out);
void fpe_json(const struct view *view, struct json *json);
void heap_text(const struct view *view, FILE *out);
void heap_json(const struct view *view, struct json *json);
void io_text(const struct view *view, FILE *out);
void io_json(const struct view *view, struct json *json);

#endif
