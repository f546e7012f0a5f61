/* The reports. Each has a file of its own, with its text and its JSON side by side. */
#ifndef PROF_RENDER_REPORTS_H
#define PROF_RENDER_REPORTS_H

#include "common/json.h"
#include "prof/render/view.h"

/* Every report that the request and the profile call for. */
void reports_text(const struct view *view, FILE *out);
void reports_json(const struct view *view, FILE *out);

void heading_text(const struct view *view, FILE *out);
void heading_json(const struct view *view, struct json *json);
void phase_list_text(const struct view *view, FILE *out);
void phase_list_json(const struct view *view, struct json *json);
void mpi_summary_text(const struct view *view, FILE *out);
void mpi_summary_json(const struct view *view, struct json *json);
void mpi_calls_text(const struct view *view, FILE *out);
void mpi_calls_json(const struct view *view, struct json *json);
void mpi_messages_text(const struct view *view, FILE *out);
void mpi_messages_json(const struct view *view, struct json *json);
void function_list_text(const struct view *view, FILE *out);
void function_list_json(const struct view *view, struct json *json);
void line_list_text(const struct view *view, FILE *out);
void line_list_json(const struct view *view, struct json *json);
void source_text(const struct view *view, FILE *out);
void butterfly_text(const struct view *view, FILE *out);
void butterfly_json(const struct view *view, struct json *json);
void dso_list_text(const struct view *view, FILE *out);
void dso_list_json(const struct view *view, struct json *json);
void thread_list_text(const struct view *view, FILE *out);
void thread_list_json(const struct view *view, struct json *json);
void usage_text(const struct view *view, FILE *out);
void usage_json(const struct view *view, struct json *json);

#endif
