/* The heap profile: by stack, by site and by caliper interval. Zeroed, it was not measured. */
#ifndef ANALYSIS_EXPERIMENTS_HEAP_HEAP_PROFILE_H
#define ANALYSIS_EXPERIMENTS_HEAP_HEAP_PROFILE_H

#include "analysis/model/metric.h"

/* Each stack is the site's heaviest by that figure, or 0. */
struct heap_site {
    const struct place *place;
    struct heap_counts counts;
    uint32_t allocated_stack, peak_stack, leaked_stack;
};

/* The intervals with one label, or else those that one point opens. */
struct heap_phase {
    struct point first;
    uint64_t intervals;
    struct heap_amount allocated, freed;
    uint64_t peak_bytes; /* the highest in one process */
};

struct heap_profile {
    size_t processes;
    size_t unended;           /* those that did not exit, so that their leaks may be none */
    struct heap_counts total; /* its peak is the sum of each process's own */
    const struct process *largest;
    uint64_t largest_peak_bytes;
    struct metric allocated, allocations, peak, leaked;
    ARRAY(struct heap_site) sites;   /* after heap_profile_finish(), by bytes allocated */
    ARRAY(struct heap_phase) phases; /* and these by their first point */
    struct map site_index, phase_index;
};

void heap_profile_start(struct heap_profile *heap, bool by_thread, metric_list *metrics);
void heap_profile_add(struct heap_profile *heap, const struct process *process,
                      struct file_data *data, struct stacks *stacks, struct names *names);
void heap_profile_finish(struct heap_profile *heap, const struct stacks *stacks);

/* The metrics are freed through their list. */
void heap_profile_free(struct heap_profile *heap);

static inline int64_t heap_growth(struct heap_amount allocated, struct heap_amount freed) {
    return (int64_t)(allocated.bytes - freed.bytes);
}

#endif
