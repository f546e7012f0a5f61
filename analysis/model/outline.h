/* Reduces one process's series to the few figures that show whether it gets slower or larger as it
 * goes. A part of the profile keeps one outline for each process. */
#ifndef ANALYSIS_MODEL_OUTLINE_H
#define ANALYSIS_MODEL_OUTLINE_H

#include "analysis/model/series.h"

/* An outline divides the run into this many stages and two more. It leaves out the first and the
 * last, which may hold the start-up and the output. */
enum { OUTLINE_STAGES = 16 };

enum outline_event { OUTLINE_POINTS, OUTLINE_CALLS, OUTLINE_EVENTS };

struct outline {
    const struct process *process;
    float seconds; /* that were selected and recorded */

    /* The mean resident bytes in stages of equal time, and the time from the first to the last. */
    float resident[OUTLINE_STAGES], resident_seconds;

    /* Stages with equal numbers of the user's caliper points, or of MPI calls. `events` is that
     * number, or 0 if there are too few. */
    struct outline_pace {
        float events, seconds[OUTLINE_STAGES];
        float work[OUTLINE_STAGES]; /* an estimate of the CPU time outside MPI */
    } paces[OUTLINE_EVENTS];
};

typedef ARRAY(struct outline) outline_array;

/* Adds the outline of a process's bins, unless too few of them hold anything. */
void outline_add(outline_array *outlines, const struct process *process,
                 const struct series_row bins[SERIES_BINS], double width);

#endif
