/* Sorts a command's operands into experiment files and executables, and reads the files' headers.
 */
#ifndef ANALYSIS_RUN_INPUTS_H
#define ANALYSIS_RUN_INPUTS_H

#include "analysis/run/process.h"
#include "analysis/run/warnings.h"

/* Owns all it holds, but for the executables' names, which are the operands. */
struct inputs {
    bool timelines;          /* set by the caller: also read each process's timeline */
    process_array processes; /* a file that was given twice, or copied, is here once */
    ARRAY(const char *) executables;
    const char *unopened; /* the first operand that does not exist or may not be read, or NULL */
    struct names paths;
    struct names aggregates; /* those that hold any of the files */
};

/* A directory or an aggregate stands for the experiment files in it, and no file or directory for
 * the current one. What cannot be used becomes a warning; it fails only if nothing is left.
 * Files that are evidently one job get one run id.
 * `inputs` starts zeroed, but for `timelines`, and must be freed either way. */
bool inputs_open(struct inputs *inputs, const char *const *operands, size_t count,
                 struct warnings *warnings, struct error *error);
void inputs_free(struct inputs *inputs);

/* Whether an operand is a program or a library, to take names from. */
bool inputs_is_program(const char *operand);

#endif
