/* The exports of a profile. Each fails, before it writes, if the run has nothing of what was asked.
 * Errors in writing are left on the stream. */
#ifndef PROF_EXPORT_PROFILE_EXPORTS_H
#define PROF_EXPORT_PROFILE_EXPORTS_H

#include "analysis/model/measures.h"
#include "prof/render/view.h"

bool csv_write(const struct view *view, FILE *out, struct error *error);
bool folded_write(const struct view *view, FILE *out, struct error *error);
bool pprof_write(const struct view *view, FILE *out, struct error *error);

/* Whether the request's options go together with -csv and -folded. */
bool profile_exports_check(const struct request *request, struct error *error);

/* Those that -metric names, or without it all; the caller frees them. Fails if there are none. */
bool profile_exports_measures(const struct view *view, measure_list *measures, struct error *error);

/* A value as a whole number of 1 / `scale` of its unit. */
static inline uint64_t profile_exports_whole(double value, double scale) {
    double scaled = value * scale + 0.5;
    return scaled >= 0x1p63 ? INT64_MAX : scaled >= 1 ? (uint64_t)scaled : 0;
}

#endif
