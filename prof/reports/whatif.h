/* The report of -whatif. The profile must have its trace. */
#ifndef PROF_REPORTS_WHATIF_H
#define PROF_REPORTS_WHATIF_H

#include "analysis/layout/list.h"

void whatif_text(const struct view *view, FILE *out);
void whatif_json(const struct view *view, struct json *json);
void whatif_csv(const struct view *view, FILE *out);

#endif
