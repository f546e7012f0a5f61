/* A profile's lists as the request sorts, filters and cuts them: what every report prints. Totals
 * and percentages stay those of the whole profile. */
#ifndef PROF_VIEW_H
#define PROF_VIEW_H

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

/* It points into the request and the profile, which must outlive it. */
struct view {
    const struct request *request;
    const struct profile *profile;
    function_list functions, butterfly;
    line_list lines;
    ARRAY(struct function_detail) details; /* by function id */
    ARRAY(const struct dso_weight *) dsos;
    ARRAY(const struct mpi_call *) calls;
    ARRAY(const struct mpi_site *) sites;
    ARRAY(const struct mpi_peer *) peers;
    ARRAY(const struct phase *) phases;
};

/* Adds a warning to the profile for each option that has nothing to act on. */
void view_make(struct view *view, const struct request *request, struct profile *profile);
void view_free(struct view *view);

/* Whether -only, -exclude and -dso let a function be listed. */
bool view_shows(const struct view *view, const struct function *function);

static inline const struct function_detail *view_detail(const struct view *view,
                                                        const struct function *function) {
    return &view->details.items[function->id];
}

#endif
