/* The entry to the analysis: from a command's operands to a profile. */
#ifndef ANALYSIS_LOAD_H
#define ANALYSIS_LOAD_H

#include "analysis/diagnostics/findings.h"

/* The operands are experiment files, directories and executables. After a failure, only the
 * profile's warnings are of use. Free the profile either way. */
bool profile_load(struct profile *profile, const char *const *operands, size_t count,
                  const struct profile_options *options, struct error *error);
void profile_free(struct profile *profile);

/* Returns all findings of profile->whole or of a part in profile->by_label: first the hang's, then
 * each experiment's, then the waits. The caller frees them. */
struct findings profile_findings(const struct profile *profile, const struct part *part);

#endif
