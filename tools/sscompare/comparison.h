/* From a plan to the one result that the text and the JSON print. */
#ifndef TOOLS_SSCOMPARE_COMPARISON_H
#define TOOLS_SSCOMPARE_COMPARISON_H

#include "tools/sscompare/changes.h"
#include "tools/sscompare/operands.h"

/* It borrows the plan. */
struct comparison {
    const struct plan *plan;
    run_list runs[SIDES];     /* those of a side are repeats of one another */
    struct warnings warnings; /* the profiles' too */
    ARRAY(struct changes) lists;
};

/* After a failure only the warnings are of use. Free the comparison either way. */
bool comparison_make(struct comparison *comparison, const struct plan *plan, struct error *error);
void comparison_free(struct comparison *comparison);

/* Compares a figure of the runs. */
struct change comparison_of(const struct comparison *comparison,
                            double (*figure)(const struct run *run));

/* `gate` is NULL without -fail-above. */
struct gate;
void comparison_text(const struct comparison *comparison, const struct gate *gate, FILE *out);
void comparison_json(const struct comparison *comparison, const struct gate *gate, FILE *out);

#endif
