/* The report of -waits. The profile must have its trace. */
#ifndef PROF_REPORTS_WAITS_H
#define PROF_REPORTS_WAITS_H

#include "analysis/layout/list.h"
#include "analysis/trace/trace.h"

void waits_text(const struct view *view, FILE *out);
void waits_json(const struct view *view, struct json *json);

/* The report's first section (wait_summary.c). */
void wait_summary_text(const struct view *view, FILE *out);
void wait_summary_json(const struct view *view, struct json *json);

/* These describe a struct path_row. The first gives "inside MPI_Wait at halo.c:88" or "from ... to
 * ...", and the second "rank 3" or "12 ranks (40% on rank 3)". See scratch.h for their lifetime. */
const char *waits_path_code(const void *row);
const char *waits_path_ranks(const void *row);

#endif
