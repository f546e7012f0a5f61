/* The exports of a profile. Each fails, before it writes, if the run has nothing of what was asked.
 * Errors in writing are left on the stream. */
#ifndef PROF_EXPORT_PROFILE_EXPORTS_H
#define PROF_EXPORT_PROFILE_EXPORTS_H

#include "analysis/layout/list.h"
#include "prof/request.h"

bool folded_write(const struct view *view, FILE *out, struct error *error);
bool pprof_write(const struct view *view, FILE *out, struct error *error);

/* Whether the request's options go together with -csv and -folded. */
bool profile_exports_check(const struct request *request, struct error *error);

/* Lists the metrics that -metric names, or without it, all. Fails if there are none; otherwise the
 * caller frees the list. */
bool profile_exports_metrics(const struct view *view, metric_list *metrics, struct error *error);

/* A value as a whole number of 1 / `scale` of its unit. */
static inline uint64_t profile_exports_whole(double value, double scale) {
    double scaled = value * scale + 0.5;
    return scaled >= 0x1p63 ? INT64_MAX : scaled >= 1 ? (uint64_t)scaled : 0;
}

#endif
