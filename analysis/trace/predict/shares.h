/* Estimates, from a member's samples, what a change of functions does to the work in each gap.
 *
 * Most gaps are too short to have samples of their own. But gaps between the same two sites run the
 * same code, so they share their samples for as long as those show the same mix of functions. */
#ifndef ANALYSIS_TRACE_PREDICT_SHARES_H
#define ANALYSIS_TRACE_PREDICT_SHARES_H

#include "analysis/trace/predict/gaps.h"
#include "analysis/trace/predict/plan.h"

/* A zeroed one changes nothing. */
struct shares {
    const struct plan *plan;
    struct map pairs;            /* numbers the gaps' pairs of sites */
    ARRAY(struct series) series; /* by pair, then by change */
    uint32_t functions_at_work;  /* those that have a sample in some gap's work */
};

/* Reads all of the member's calls. */
void shares_estimate(struct shares *shares, const struct world *world, const struct plan *plan,
                     uint32_t member);

/* Sets the gap's work in each lane. */
void shares_apply(const struct shares *shares, const struct gap *gap, int64_t *work);
void shares_free(struct shares *shares);

#endif
