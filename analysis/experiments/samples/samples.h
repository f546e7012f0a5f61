/* The sampling experiments: usertime, totaltime, pcsamp and the hardware counters. samples.c reads
 * and checks them, and advice.c makes their part of the summary. */
#ifndef ANALYSIS_EXPERIMENTS_SAMPLES_SAMPLES_H
#define ANALYSIS_EXPERIMENTS_SAMPLES_SAMPLES_H

#include "analysis/diagnostics/advice.h"

/* A verdict needs this many samples in all, and a function is named from this many. */
enum { FEW_SAMPLES = 20, FUNCTION_SAMPLES_MIN = 10 };

/* Whose code a sample is in. */
enum sample_area {
    AREA_PROGRAM,
    AREA_ALLOCATOR,
    AREA_MPI,
    AREA_MPI_STARTUP,
    AREA_PYTHON_STARTUP,
    AREA_OPENMP,
    AREA_RUNTIME
};

struct sample_row {
    struct row_keys keys;
    uint64_t end; /* enum format_stack_end */
    uint64_t count, incomplete;
    double value;       /* in the sampler's unit */
    double cpu_seconds; /* only for samples of wall time */

    /* Set by samples_inspect(). */
    uint64_t area;             /* enum sample_area */
    const struct place *own;   /* the program's innermost line, above its calls of libraries */
    const struct place *owner; /* the same, standing for its function */
    uint64_t own_stack;        /* the node of `own` */
    const char *call;          /* the MPI call that it made there, or NULL */
    double counted;            /* the value, or 0 if the process is not in the account */
    double exclusive;          /* the same, but 0 in the rows for callers */
    double heaviest;           /* merged rows keep the line of the one that had the most */
    struct spread per_process;
};

void samples_inspect(struct stacks *stacks, uint32_t node, void *row);

/* Adds a rank's sample to the row of its function, and to those of the nearest callers. */
void samples_add_callers(struct results *results, struct table *table, const void *row);
void samples_divide(const struct results *results, struct time_account *account);
void samples_advise(const struct results *results, struct advice *advice);

#endif
