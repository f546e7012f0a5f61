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

/* `ranks` is the sum of several ranks' rows. Returns whether they were recorded for unequal times,
 * because some of them lost time to a suspension, a clear or a full disk. */
bool efficiency_is_partial(const struct time_row *ranks);

/* When one rank was recorded for longer than another, a profile does not tell what it did in the
 * extra time. The usual assumption is that it worked and waited as in the rest of the run. Returns
 * true if it more likely spent the extra time waiting for the suspended ranks. The signs are that
 * each rank's useful time fits into the shared time, and that the load is then more even. */
bool efficiency_extra_is_waiting(const struct time_row *ranks);

/* The efficiencies of a sum of ranks' rows, over the time that the ranks share. */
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
