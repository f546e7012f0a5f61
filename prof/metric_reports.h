/* The JSON lists that every metric has. Each adds its member to the open object. */
#ifndef PROF_METRIC_REPORTS_H
#define PROF_METRIC_REPORTS_H

#include "common/json.h"
#include "prof/render/metric_view.h"

void butterfly_json_of(const struct metric_view *view, struct json *json);
void dso_list_json_of(const struct metric_view *view, struct json *json);
void line_list_json_of(const struct metric_view *view, struct json *json);

#endif
