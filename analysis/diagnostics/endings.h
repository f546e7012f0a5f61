/* Says how processes ended. */
#ifndef ANALYSIS_DIAGNOSTICS_ENDINGS_H
#define ANALYSIS_DIAGNOSTICS_ENDINGS_H

#include "analysis/diagnostics/findings.h"

/* As in "killed by signal 11 (SIGSEGV)". See scratch.h for the result's lifetime. */
const char *endings_phrase(const struct process *process);

/* Adds a finding of the kind "crash" if a process died of a fault, and returns the first that did,
 * or NULL. */
const struct process *endings_find_fault(const struct profile *profile, struct findings *findings);

/* Adds such a finding if the program was killed from outside, or a note if it failed by itself. */
void endings_find_kill(const struct profile *profile, struct findings *findings, text_list *notes);

#endif
