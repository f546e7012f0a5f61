/* From a plan to the one result that the text and the JSON print. */
#ifndef TOOLS_SSCOMPARE_COMPARISON_H
#define TOOLS_SSCOMPARE_COMPARISON_H

#include "tools/sscompare/changes.h"

/* It borrows the plan, and must not be moved. */
struct comparison {
    const struct plan *plan;
    struct profile profiles[SIDES];
    struct warnings warnings; /* the profiles' too */
    ARRAY(struct changes) lists;
};

/* After a failure only the warnings are of use. Free the comparison either way. */
bool comparison_make(struct comparison *comparison, const struct plan *plan, struct error *error);
void comparison_free(struct comparison *comparison);

void comparison_text(const struct comparison *comparison, FILE *out);
void comparison_json(const struct comparison *comparison, FILE *out);

#endif
