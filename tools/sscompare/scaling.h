/* A scaling study: how the time of one program changes with its ranks and threads, and why. */
#ifndef TOOLS_SSCOMPARE_SCALING_H
#define TOOLS_SSCOMPARE_SCALING_H

#include "tools/sscompare/matching.h"
#include "tools/sscompare/operands.h"

/* The factors that the POP project defines. Each with its key in JSON, its depth below the factor
 * that it is a part of, and its title. */
#define SCALING_FACTORS(X)                                                                         \
    X(GLOBAL, "global", 0, "global efficiency")                                                    \
    X(COMPUTATION, "computation", 1, "computation scalability")                                    \
    X(PARALLEL, "parallel", 1, "parallel efficiency")                                              \
    X(LOAD_BALANCE, "load_balance", 2, "load balance")                                             \
    X(COMMUNICATION, "communication", 2, "communication efficiency")                               \
    X(SERIALISATION, "serialisation", 3, "serialisation")                                          \
    X(TRANSFER, "transfer", 3, "transfer")                                                         \
    X(THREADS, "threads", 2, "thread efficiency")

enum factor {
#define X(NAME, key, depth, title) FACTOR_##NAME,
    SCALING_FACTORS(X)
#undef X
        FACTORS
};

extern const struct factor_name {
    const char *key;
    int depth;
    const char *title;
} scaling_factors[FACTORS];

/* The runs that have the same ranks and threads. Its figures are their means. */
struct size {
    size_t first, runs; /* in the study's runs */
    uint64_t ranks, threads;
    bool serial;                       /* the program did not start MPI */
    double seconds, shortest, longest; /* elapsed, but for starting and ending MPI */
    double startup_seconds;            /* NAN if that was not measured */
    double useful_seconds;             /* of the mean thread */
    double work_seconds;               /* the same as sampled; NAN unless all runs were */
    double listed_seconds;             /* the sum of the study's rows */
    double speedup, ideal_speedup, efficiency;
    double factors[FACTORS]; /* NAN where unknown */
};

/* A function or an MPI call site. */
struct scaling_row {
    const char *call; /* or NULL */
    const struct place *place;
    double *seconds; /* by size: the mean of the threads, or for an MPI call, of the ranks */
    double *peaks;   /* by size: the most of any thread, if that is beyond chance; else the mean */
    double loss;     /* the share of the largest size's time that ideal scaling would save */
};

/* It borrows the plan. */
struct scaling {
    const struct plan *plan;
    struct warnings warnings;
    run_list runs;                  /* by size */
    ARRAY(struct size) sizes;       /* smallest first; there are at least two */
    ARRAY(struct scaling_row) rows; /* largest loss first */
};

/* After a failure only the warnings are of use. Free the study either way. */
bool scaling_make(struct scaling *scaling, const struct plan *plan, struct error *error);
void scaling_free(struct scaling *scaling);

/* For scaling_make(), once the sizes have their times: fills the rows, and each size's
 * `work_seconds` and `listed_seconds`. */
void scaling_find_rows(struct scaling *scaling);

void scaling_text(const struct scaling *scaling, FILE *out);
void scaling_json(const struct scaling *scaling, FILE *out);
void scaling_page(const struct scaling *scaling, FILE *out);

static inline double size_cores(const struct size *size) {
    return (double)size->ranks * (double)size->threads;
}

static inline const struct size *scaling_largest(const struct scaling *scaling) {
    return &scaling->sizes.items[scaling->sizes.count - 1];
}

/* The part of its time in the smallest size that anything would take here if it scaled ideally. */
static inline double scaling_ideal(const struct scaling *scaling, const struct size *size) {
    return scaling->plan->weak ? 1 : 1 / size->ideal_speedup;
}

#endif
