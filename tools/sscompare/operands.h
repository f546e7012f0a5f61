/* From operands to the profiles of the runs that they name. */
#ifndef TOOLS_SSCOMPARE_OPERANDS_H
#define TOOLS_SSCOMPARE_OPERANDS_H

#include "tools/sscompare/plan.h"

struct run {
    const char *operand; /* the first that names it */
    struct profile profile;
};

/* It owns the runs. */
typedef ARRAY(struct run *) run_list;

/* Loads the runs of one side: all that its operands hold if the plan takes repeats, or else the
 * newest. Their warnings and the error start with `name`, or with the operand if that is NULL. Free
 * the list whether this fails or not. */
bool operands_load(const struct plan *plan, int side, const char *name, run_list *runs,
                   struct warnings *warnings, struct error *error);
void operands_free(run_list *runs);

/* Whether a program among the operands gave its names to any of the runs. */
bool operands_use_program(const run_list *runs, const char *path);

/* The process that stands for the run: a rank if there is one, and no wrapper that went on to exec.
 */
const struct process *run_leader(const struct run *run);

/* The elapsed time of its longest process. */
double run_seconds(const struct run *run);

#endif
