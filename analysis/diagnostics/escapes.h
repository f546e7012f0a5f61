/* Warns of escapes: programs that a measured process started, but that ran without the runtime.
 * Each warning gives the cause and the cure. */
#ifndef ANALYSIS_DIAGNOSTICS_ESCAPES_H
#define ANALYSIS_DIAGNOSTICS_ESCAPES_H

#include "analysis/model/profile.h"

struct escape {
    const struct process *parent;
    struct file_escape recorded;
};

/* Warns of the escape unless it is too small to matter. Returns whether it warned. */
bool escape_warn(struct profile *profile, const struct escape *escape);

#endif
