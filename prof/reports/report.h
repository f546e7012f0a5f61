/* What prof is about to print: the request, the profile, and each metric's lists as the request
 * sorts, filters and cuts them. */
#ifndef PROF_REPORTS_REPORT_H
#define PROF_REPORTS_REPORT_H

#include "analysis/layout/list.h"
#include "prof/request.h"

/* Its lists hold struct metric_row, heaviest first. */
struct function_detail {
    size_t index; /* the function's place by inclusive weight, from 1 */
    row_list callers, callees, lines;
};

/* The lists of a metric that is not by call. Their rows are struct metric_row. */
struct metric_lists {
    const struct report *report;
    const struct metric *metric;
    bool chosen; /* by -metric, or else as its experiment's primary metric */
    struct metric_tables tables;
    struct listing functions, butterfly, lines, dsos;
    ARRAY(struct function_detail) details; /* by function id */
};

/* It points into the request and the profile, which must outlive it, and it must not be moved. */
struct report {
    const struct request *request;
    const struct profile *profile;
    struct view view;
    ARRAY(struct metric_lists) metrics;
    const struct metric_lists *first; /* the first of those that is chosen, or NULL */
};

/* Adds a warning to the profile for each option that has nothing to act on. */
void report_make(struct report *report, const struct request *request, struct profile *profile);
void report_free(struct report *report);

static inline struct function_detail *function_detail(const struct metric_lists *lists,
                                                      const struct place *place) {
    return &lists->details.items[place->function->id];
}

#endif
