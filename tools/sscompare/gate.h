/* Decides for -fail-above whether B is worse than A. */
#ifndef TOOLS_SSCOMPARE_GATE_H
#define TOOLS_SSCOMPARE_GATE_H

#include "common/json.h"
#include "tools/sscompare/comparison.h"

/* One total, held to the limit. */
struct gate_check {
    const char *name;           /* a metric's, or "outside_mpi" */
    const char *title;          /* as in "... rose by 20%" */
    const struct changes *list; /* whose rows make up the total; NULL if there are none */
    const struct metric *unit;  /* a metric that has the total's unit */
    struct change change;
    bool failed;
};

/* It points into the comparison. */
struct gate {
    double limit;
    bool repeats, failed;
    ARRAY(struct gate_check) checks;
};

struct gate gate_judge(const struct comparison *comparison);
void gate_free(struct gate *gate);

void gate_text(const struct gate *gate, FILE *out);
void gate_json(const struct gate *gate, struct json *json);

/* Says on stderr which checks failed, and which rows are at fault. */
void gate_complain(const struct gate *gate);

#endif
