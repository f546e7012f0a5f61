/* One metric's lists as the request sorts, filters and cuts them. */
#ifndef PROF_RENDER_METRIC_VIEW_H
#define PROF_RENDER_METRIC_VIEW_H

#include "prof/request.h"

typedef ARRAY(const struct function_weight *) function_list;
typedef ARRAY(const struct line_weight *) line_list;
typedef ARRAY(const struct call_weight *) call_list;

/* Each list is heaviest first. */
struct function_detail {
    size_t index; /* its place by inclusive weight, from 1 */
    call_list callers, callees;
    line_list lines;
};

/* It points into the request and the metric, which must outlive it. */
struct metric_view {
    const struct request *request;
    const struct metric *metric;
    function_list functions, butterfly;
    line_list lines;
    ARRAY(struct function_detail) details; /* by function id */
    ARRAY(const struct dso_weight *) dsos;
};

void metric_view_make(struct metric_view *view, const struct request *request,
                      const struct metric *metric, const struct symbols *symbols);
void metric_view_free(struct metric_view *view);

static inline const struct function_detail *metric_view_detail(const struct metric_view *view,
                                                               const struct function *function) {
    return &view->details.items[function->id];
}

#endif
