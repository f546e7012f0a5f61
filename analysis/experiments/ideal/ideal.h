/* The ideal experiment: exact counts of instructions and calls.
 *
 * A file holds call graphs, and the rest of the analysis works on stacks. decode.c reads a graph,
 * graph.c balances it, and unfold.c makes stacks that add up to it. docs/internals/ideal.md
 * describes the method. */
#ifndef ANALYSIS_EXPERIMENTS_IDEAL_IDEAL_H
#define ANALYSIS_EXPERIMENTS_IDEAL_IDEAL_H

#include "analysis/model/results.h"

enum { IDEAL_OWN, IDEAL_APART, IDEAL_PHASES }; /* the sources */

/* Whose instructions they are. The last two describe only code, and never instructions. */
enum ideal_owner {
    IDEAL_PROGRAM,
    IDEAL_MPI,
    IDEAL_OPENMP,
    IDEAL_RUNTIME,
    IDEAL_SHARED, /* such as the C library, which works for whoever called it */
    IDEAL_HOOK,   /* the same for libss, whose own instructions are left out */
};

/* The stack of a row that has calls ends in the function that was called. */
struct ideal_row {
    struct row_keys keys;
    uint64_t instructions, calls;
    double function_rest, call_rest; /* see struct metric */
    uint64_t inclusive;              /* only in the table "functions" */
};

/* The instructions in a call of MPI or OpenMP. */
struct ideal_apart_row {
    struct row_keys keys;
    uint64_t library; /* enum ideal_owner */
    const char *call;
    uint64_t calls, instructions;
};

struct ideal_phase_row {
    struct row_keys keys;
    struct phase phase;
    uint64_t instructions;
};

struct ideal_part {
    struct format_ideal_counts_record record; /* it owns the entries */
    uint64_t position, stage, segment;
    struct phase phase; /* zeroed unless phases are kept apart */
};

/* The decoder's state. */
struct ideal_file {
    ARRAY(struct ideal_part) parts;
    uint64_t stage; /* of the records that come next */
};

void ideal_keep_record(struct decoder *decoder, const struct format_record *record);
void ideal_decode(struct decoder *decoder);

#endif
