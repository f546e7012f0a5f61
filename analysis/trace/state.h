/* The private part of a struct trace, and the steps that fill the trace, in their order. */
#ifndef ANALYSIS_TRACE_STATE_H
#define ANALYSIS_TRACE_STATE_H

#include "analysis/trace/path/attribution.h"
#include "analysis/trace/replay/replay.h"
#include "analysis/trace/trace.h"

struct trace_state {
    struct world world;
    struct path path;
    process_array processes;    /* of each of the world's members; the profile owns them */
    ARRAY(uint32_t) site_names; /* for each of the world's sites, an index of trace.sites */
    ARRAY(const struct function *) sample_functions; /* for each of the totals' samples */
};

/* Returns NULL for WORLD_NONE. */
static inline const struct trace_site *trace_site_of(const struct trace *trace, uint32_t site) {
    return site == WORLD_NONE ? NULL : &trace->sites.items[trace->state->site_names.items[site]];
}

/* Chooses the files of one job, indexes them, and makes the world (files.c). */
void trace_index_files(struct trace_state *state, struct profile *profile,
                       const struct read_options *options);

/* Replays the trace until the clocks agree, and fills trace.clocks. The last replay leaves its
 * edges in the state's path, and the caller frees its totals (passes.c). */
struct replay_totals *trace_run_passes(struct trace *trace);

/* Fills trace.sites, `site_names` and `sample_functions`. It sorts the totals' samples, and adds up
 * equal ones (naming.c). */
void trace_name(struct trace *trace, struct profile *profile, struct replay_totals *totals);

/* Fills the lists of waits, unmatched halves, late functions and the critical path (sums.c). */
void trace_sum_up(struct trace *trace, const struct replay_totals *totals,
                  const path_time_array *path);

#endif
