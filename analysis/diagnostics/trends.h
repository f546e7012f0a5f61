/* Finds the processes that get steadily slower or larger as they go. */
#ifndef ANALYSIS_DIAGNOSTICS_TRENDS_H
#define ANALYSIS_DIAGNOSTICS_TRENDS_H

#include "analysis/diagnostics/findings.h"

/* Adds "slowdown" and "memory_growth", if the part shows them. */
void series_findings(const struct profile *profile, const struct part *part,
                     struct findings *findings);

#endif
