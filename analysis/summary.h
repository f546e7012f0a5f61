/* The summary of a run: where all its time went, what to fix first, and what that would gain. The
 * text listing, the JSON and the HTML page all show this one result. */
#ifndef ANALYSIS_SUMMARY_H
#define ANALYSIS_SUMMARY_H

#include "analysis/diagnostics/advice.h"

enum { SUMMARY_FINDINGS_MAX = 5 };

/* Its findings and hot spots are the chosen ones, in order, and the findings' `text` is brief. */
struct run_summary {
    struct advice advice;
    bool healthy;
    const char *verdict; /* a sentence for a run without troubles, or NULL */
};

struct run_summary summary_make(const struct profile *profile, const struct part *part);
void summary_free(struct run_summary *summary);

/* As in "Could save 25%.", or NULL. See scratch.h for the result's lifetime. */
const char *summary_gain_text(const struct finding *finding);

#endif
