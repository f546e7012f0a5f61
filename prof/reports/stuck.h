/* The report of -stuck: why a job hangs, and where each rank is. */
#ifndef PROF_REPORTS_STUCK_H
#define PROF_REPORTS_STUCK_H

#include "analysis/layout/json_cells.h"
#include "analysis/layout/list.h"
#include "analysis/stuck/stuck.h"

void stuck_text(const struct view *view, FILE *out);
void stuck_json(const struct view *view, struct json *json);

/* Adds the members "deadlock" and "findings" to the open object. */
void stuck_json_verdicts(const struct stuck *stuck, struct json *json);

/* How long a group has been in its state: "2.10 s", "1.90 s to 2.10 s", or "" if that is unknown.
 */
const char *stuck_group_duration(const struct stuck_group *group);

#endif
