/* What a trace keeps for itself, and the steps that fill its lists. */
#ifndef ANALYSIS_TRACE_STATE_H
#define ANALYSIS_TRACE_STATE_H

#include "analysis/trace/replay.h"
#include "analysis/trace/trace.h"

struct trace_state {
    struct job job;
    struct path path;
    process_array processes;    /* beside the job's members; borrowed */
    ARRAY(uint32_t) site_names; /* beside the job's sites: an index of trace.sites */
};

/* NULL for JOB_NONE. */
static inline const struct trace_site *trace_site_of(const struct trace *trace, uint32_t site) {
    return site == JOB_NONE ? NULL : &trace->sites.items[trace->state->site_names.items[site]];
}

/* Names the sites, and the functions of the findings' samples. */
void trace_name(struct trace *trace, struct profile *profile, struct findings *findings);

/* Fills the lists of waits, of what is unmatched and of the path. */
void trace_sum_up(struct trace *trace, const struct findings *findings,
                  const struct findings *path);

#endif
