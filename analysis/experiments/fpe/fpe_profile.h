/* Floating-point exceptions by kind, site and stack. Zeroed, they were not measured. */
#ifndef ANALYSIS_EXPERIMENTS_FPE_FPE_PROFILE_H
#define ANALYSIS_EXPERIMENTS_FPE_FPE_PROFILE_H

#include "analysis/model/metric.h"

struct fpe_counts {
    uint64_t count;
    bool thinned; /* there was a storm of this kind, so the count is a lower bound */
};

/* The earliest exception of some kind. Processes are compared by their wall clocks. */
struct fpe_first {
    const struct process *process; /* NULL if there was none */
    double seconds;                /* since its start */
    uint32_t stack;                /* down to the instruction, in a library or not */
    const struct place *place;     /* the program's own line on that stack */
};

struct fpe_site {
    enum format_fpe_kind kind;
    const struct place *place;
    struct fpe_counts counts;
    struct fpe_first first;
};

struct fpe_profile {
    size_t processes;
    struct fpe_counts total, kinds[FORMAT_FPE_KINDS];
    struct fpe_first first[FORMAT_FPE_KINDS];
    struct metric exceptions;
    ARRAY(struct fpe_site) sites; /* after fpe_profile_finish(), most frequent first */
    struct map site_index;
};

void fpe_profile_add(struct fpe_profile *fpe, const struct process *process, struct file_data *data,
                     struct stacks *stacks);
void fpe_profile_finish(struct fpe_profile *fpe, struct warnings *warnings);

/* The metric is freed through its list. */
void fpe_profile_free(struct fpe_profile *fpe);

/* As in JSON. */
const char *fpe_kind_name(enum format_fpe_kind kind);

#endif
