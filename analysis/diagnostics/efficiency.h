/* The efficiencies that the POP project defines. Useful time is the time outside MPI. A rank's run
 * time leaves out starting and ending MPI. */
#ifndef ANALYSIS_DIAGNOSTICS_EFFICIENCY_H
#define ANALYSIS_DIAGNOSTICS_EFFICIENCY_H

#include "analysis/model/results.h"

/* Fractions, each NAN if there is nothing to divide by. */
struct efficiency {
    double load_balance;  /* the mean useful time over the longest */
    double communication; /* the longest useful time over the longest run time */
    double parallel;      /* their product */

    /* The two factors of `communication`. They are NAN without a trace. */
    double serialisation; /* the longest useful time over the run time on an ideal network */
    double transfer;      /* that run time over the measured one */
};

struct efficiency efficiency_of(const struct spread *useful, const struct spread *running);

/* Whether the ranks whose times the row sums were recorded for unequal times, because some of them
 * lost time to a suspension, a clear or a full disk. */
bool efficiency_is_partial(const struct time_row *ranks);

/* A profile does not tell what a rank did in the time that the others lack. Usually that time is
 * taken to be like the rest. Returns true if it was more likely spent waiting for the suspended
 * ranks: that is if all the work fits in the shared time, and is then more even. */
bool efficiency_extra_is_waiting(const struct time_row *ranks);

/* The efficiencies of such a row, over the time that the ranks share. */
struct efficiency efficiency_of_ranks(const struct time_row *ranks);

/* Sets the two factors of the communication efficiency. `ideal` is the run time on an ideal
 * network, as a fraction of the measured one. */
void efficiency_split(struct efficiency *efficiency, double ideal);

/* Returns NULL if the efficiencies are unknown. See scratch.h for the result's lifetime. */
const char *efficiency_sentence(const struct efficiency *efficiency);

/* Adds the member "efficiency" to the open object. */
struct json;
void efficiency_json(struct json *json, const struct efficiency *efficiency);

#endif
