/* A profile's metrics and MPI's figures under one kind of name, each as values by stack. */
#ifndef ANALYSIS_MODEL_MEASURES_H
#define ANALYSIS_MODEL_MEASURES_H

#include "analysis/model/profile.h"

enum mpi_figure { MPI_FIGURE_TIME, MPI_FIGURE_CALLS, MPI_FIGURE_SENT, MPI_FIGURE_RECEIVED };

/* It points into the profile. */
struct measure {
    const char *name, *unit, *title;
    const struct metric *metric; /* NULL for one of MPI's */
    enum mpi_figure figure;
    bool primary; /* the first of its experiment */
};

typedef ARRAY(struct measure) measure_list;

/* A stack's own value. */
struct measured_stack {
    const char *call; /* the MPI call that `place` makes, or NULL */
    const struct place *place;
    uint32_t caller; /* a stack node, or 0 */
    double value;
};

typedef ARRAY(struct measured_stack) measured_stacks;

/* The caller frees what these three return. The metrics come first. */
measure_list measures_of(const struct profile *profile);
char *measures_names(const measure_list *measures);
measured_stacks measure_stacks(const struct measure *measure, const struct profile *profile);

/* NULL if there is none of that name. */
const struct measure *measures_find(const measure_list *measures, const char *name);

static inline bool measure_is_seconds(const struct measure *measure) {
    return strcmp(measure->unit, "seconds") == 0;
}

#endif
