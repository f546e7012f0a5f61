/* A profile's lists as the request sorts, filters and cuts them: what every report prints. Totals
 * and percentages stay those of the whole profile. */
#ifndef PROF_RENDER_VIEW_H
#define PROF_RENDER_VIEW_H

#include "prof/render/metric_view.h"

/* It points into the request and the profile, which must outlive it, and it must not be moved. */
struct view {
    const struct request *request;
    const struct profile *profile;
    struct metric_view of[METRIC_COUNT];       /* zeroed for one that was not measured */
    ARRAY(const struct metric_view *) metrics; /* those to list: -metric's, or each primary one */
    ARRAY(const struct heap_site *) heap_sites;
    ARRAY(const struct io_file *) io_files;
    ARRAY(const struct io_site *) io_sites;
    ARRAY(const struct fpe_site *) fpe_sites;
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

#endif
