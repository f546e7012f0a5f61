/* A sampler's profile: weights on the stack tree, and from them by function, line, call and object.
 * Zeroed, it is empty. */
#ifndef ANALYSIS_SAMPLES_H
#define ANALYSIS_SAMPLES_H

#include "analysis/stacks.h"

struct weight {
    uint64_t samples;
    double value; /* in the sampler's unit */
};

/* Recursion counts once in whatever is inclusive. */
struct function_weight {
    const struct function *function;
    struct weight exclusive, inclusive;
};

struct line_weight {
    const struct place *place;
    struct weight weight;
};

/* What was spent in a callee and below it, while that caller had called it. */
struct call_weight {
    const struct function *caller, *callee;
    struct weight weight;
};

struct dso_weight {
    const char *path; /* NULL for code outside any object */
    struct weight weight;
};

struct samples {
    const char *experiment, *unit; /* NULL if nothing sampled */
    double period;                 /* the first file's, in the unit */
    struct weight total;
    uint64_t incomplete;          /* samples whose stack does not reach the root */
    ARRAY(struct weight) by_node; /* exclusive; may be shorter than the tree */

    /* After samples_finish(), each heaviest first; functions by their exclusive weight. */
    ARRAY(struct function_weight) functions;
    ARRAY(struct line_weight) lines;
    ARRAY(struct call_weight) calls;
    ARRAY(struct dso_weight) dsos;
};

/* The tally's sampler must have the same unit as those before it. */
void samples_add(struct samples *samples, struct stacks *stacks, struct tally *tally);
void samples_finish(struct samples *samples, const struct stacks *stacks);

/* For sorting `functions` the other way. */
int samples_compare_inclusive(const void *left, const void *right);

bool samples_are_seconds(const struct samples *samples);
void samples_free(struct samples *samples);

#endif
