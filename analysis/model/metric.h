/* Something that an experiment measures by call stack: weights on the stack tree, and from them by
 * function, line, call and object. Zeroed, it was not measured. */
#ifndef ANALYSIS_MODEL_METRIC_H
#define ANALYSIS_MODEL_METRIC_H

#include "analysis/model/stacks.h"

enum metric_id {
    METRIC_SAMPLES, /* of whichever sampler ran: time, or a counter's events */
    METRIC_ALLOCATED,
    METRIC_ALLOCATIONS,
    METRIC_PEAK,
    METRIC_LEAKED,
    METRIC_IO_TIME,
    METRIC_IO_CALLS,
    METRIC_READ,
    METRIC_WRITTEN,
    METRIC_EXCEPTIONS,
    METRIC_COUNT
};

struct weight {
    uint64_t count; /* of samples, calls or blocks */
    double value;   /* in the metric's unit */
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

struct metric_charge {
    uint64_t thread;
    uint32_t node;
    struct weight weight;
};

/* Its texts are constants or the profile's. */
struct metric {
    enum metric_id id;
    const char *name;              /* for -metric, and in JSON */
    const char *experiment, *unit; /* NULL if it was not measured */
    const char *title;             /* as in "in descending order by ..." */
    const char *heading, *events;  /* of the columns of a weight's value and count */
    bool primary;                  /* its experiment's lists are by this one unless asked */
    bool stackless;                /* a sampler that keeps the interrupted address alone */
    double period;                 /* a sampler's, in the unit; the first file's */
    struct weight total;
    uint64_t incomplete;          /* of the count: stacks that do not reach the root */
    ARRAY(struct weight) by_node; /* exclusive; may be shorter than the tree */

    /* After metric_finish(), each heaviest first; functions by their exclusive weight. */
    ARRAY(struct function_weight) functions;
    ARRAY(struct line_weight) lines;
    ARRAY(struct call_weight) calls;
    ARRAY(struct dso_weight) dsos;

    bool by_thread;
    ARRAY(struct metric_charge) charges; /* the current file's, until threads_add() takes them */
};

/* In the order of their ids. */
typedef ARRAY(struct metric *) metric_list;

/* Describes the metric and adds it to the list. A sampler's experiment and unit are set before. */
void metric_start(struct metric *metric, enum metric_id id, bool by_thread, metric_list *list);
void metric_add(struct metric *metric, uint32_t node, uint64_t thread, struct weight weight);
void metric_finish(struct metric *metric, const struct stacks *stacks);
void metric_free(struct metric *metric);

bool metric_is_seconds(const struct metric *metric);

/* For sorting `functions` the other way. */
int metric_compare_inclusive(const void *left, const void *right);

static inline struct weight weight_of(uint64_t count, double value) {
    return (struct weight){count, value};
}

static inline void weight_add(struct weight *sum, struct weight weight) {
    sum->count += weight.count;
    sum->value += weight.value;
}

static inline bool weight_is_empty(struct weight weight) {
    return !weight.count && !(weight.value > 0);
}

#endif
