/* The report of -stuck: why a job hangs, and where each rank is. */
#ifndef PROF_REPORTS_STUCK_H
#define PROF_REPORTS_STUCK_H

#include "analysis/layout/json_cells.h"
#include "analysis/layout/list.h"
#include "analysis/stuck/stuck.h"

void stuck_text(const struct view *view, FILE *out);
void stuck_json(const struct view *view, struct json *json);

/* The members `deadlock` and `findings`. */
void stuck_json_verdicts(const struct stuck *stuck, struct json *json);

/* "2.10 s", "1.90 s to 2.10 s", or nothing. */
const char *stuck_group_duration(const struct stuck_group *group);

#endif
