/* Tells when processes lacked cores. Their elapsed times then say more about the scheduler than
 * about the program, so this comes before any verdict that rests on those times. */
#ifndef ANALYSIS_DIAGNOSTICS_CORES_H
#define ANALYSIS_DIAGNOSTICS_CORES_H

#include "analysis/diagnostics/findings.h"

/* Adds a finding of the kind "oversubscribed" if any process lacked cores. */
void cores_findings(const struct part *part, struct findings *findings);

/* Whether the lack of cores cost enough time to be a finding of the summary. */
bool cores_lacked(const struct part *part);

/* Returns a sentence to append to a verdict that rests on elapsed times. It starts with a space,
 * and is "" if no process lacked cores. */
const char *cores_caveat(const struct part *part);

/* Whether waiting for a core accounts for most of the gap between the slowest process and the
 * fastest. Their loads may then be even. */
bool cores_explain(const struct part *part, const struct spread *seconds);

#endif
