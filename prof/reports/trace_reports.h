/* The reports of -waits, and the words that they share. The profile must have its trace. */
#ifndef PROF_REPORTS_TRACE_REPORTS_H
#define PROF_REPORTS_TRACE_REPORTS_H

#include "analysis/layout/json_cells.h"
#include "analysis/layout/list.h"
#include "analysis/trace/trace.h"

void wait_summary_text(const struct view *view, FILE *out);
void wait_summary_json(const struct view *view, struct json *json);
void wait_list_text(const struct view *view, FILE *out);
void wait_list_json(const struct view *view, struct json *json);
void critical_path_text(const struct view *view, FILE *out);
void critical_path_json(const struct view *view, struct json *json);
void matching_text(const struct view *view, FILE *out);
void matching_json(const struct view *view, struct json *json);

/* The texts are not escaped; see scratch.h for their lifetime. */

/* Lists the waits that deserve a sentence, and gives their number. Those that only pass another
 * wait on come last. */
enum { TRACE_LEADING_MAX = 4 };
size_t trace_words_leading(const struct trace *trace, const struct trace_wait_site **leading);

static inline bool trace_words_is_indirect(const struct trace_wait_site *wait) {
    return wait->indirect.time > wait->caused / 2;
}

/* That sentence: who waited for whom. */
const char *trace_words_wait(const struct trace *trace, const struct trace_wait_site *wait);

/* "MPI_Wait at halo.c:88"; without debug information, "MPI_Wait in exchange". */
const char *trace_words_site(const struct trace_site *site);
const char *trace_words_stretch(const struct trace_stretch *stretch);

/* "rank 3", or "12 ranks (40% on rank 3)". */
const char *trace_words_ranks(const struct trace_code *code);

/* Its label, or else "point 3 (dlclose)". */
const char *trace_words_point(const struct point *point);

static inline double trace_seconds(int64_t time) {
    return (double)time / 1e9;
}

/* An object with the call and its place, or null. */
void trace_json_site(struct json *json, const char *key, const struct trace_site *site);

#endif
