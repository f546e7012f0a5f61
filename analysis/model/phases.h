/* Time by caliper interval: those with the same label, or without one the same number, are one
 * phase. Zeroed, it is empty. */
#ifndef ANALYSIS_MODEL_PHASES_H
#define ANALYSIS_MODEL_PHASES_H

#include "analysis/diagnostics/efficiency.h"
#include "analysis/model/file_data.h"
#include "analysis/run/inputs.h"

struct phase {
    struct point first; /* the earliest point that opens it; its ticks mean nothing here */
    uint64_t intervals;
    struct times times;
    struct spread outside; /* seconds outside MPI, over `members` */
    struct spread running; /* the same, with those spent communicating */
    struct efficiency efficiency;
};

struct phases {
    process_array members;    /* borrowed */
    ARRAY(struct phase) rows; /* after phases_finish(), in the order of their first points */
    struct map index;
};

/* The tally must have been read `by_interval`. */
void phases_add(struct phases *phases, struct process *process, const struct file_data *data,
                struct names *names);
void phases_finish(struct phases *phases);
void phases_free(struct phases *phases);

#endif
