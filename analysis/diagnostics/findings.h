/* A finding is one sentence about a run that a user can act on, with the facts behind it. Each is
 * worded in one place, and the text listing, the JSON and the HTML page all show those words. */
#ifndef ANALYSIS_DIAGNOSTICS_FINDINGS_H
#define ANALYSIS_DIAGNOSTICS_FINDINGS_H

#include "analysis/model/profile.h"

struct finding {
    const char *kind;              /* such as "load_imbalance" */
    const char *text;              /* whole sentences, not escaped; see scratch.h */
    const struct place *place;     /* the code that it is about, or NULL */
    const struct process *process; /* the process that it is about, or NULL */
    double gain;                   /* the share of the run that a fix could save; 0 if unknown */
    const char *source;            /* the experiment or the analysis that made it */

    /* A finding that has advice is a candidate for the summary. Its gain is then a share of the
     * elapsed time. */
    const char *advice; /* one sentence */
    const char *brief;  /* replaces `text` in the summary, if that is longer than two lines */
    const int *ranks;   /* from findings_ranks(), if it is about more ranks than `process` */
    double gain_error;  /* how far the gain may be off; 0 if unknown */
};

/* Zeroed, it is empty. Free it with array_free(&findings.list). */
struct findings {
    ARRAY(struct finding) list;
};

/* Takes the kind, the text, and optionally more fields of struct finding by name. */
#define findings_add(findings, kind, ...) array_push(&(findings)->list, {kind, .text = __VA_ARGS__})

/* The processes' ranks, followed by -1. It lives as long as a text of scratch.h. */
const int *findings_ranks(const process_array *processes);

/* Adds the findings of one experiment. */
void findings_of_experiment(struct findings *findings, const struct results *results);

/* Prints each finding as a paragraph, and empties the list. */
void findings_print(struct findings *findings, FILE *out);

#endif
