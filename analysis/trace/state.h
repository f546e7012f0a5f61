/* The private part of a struct trace, and the steps that fill the trace, in their order. */
#ifndef ANALYSIS_TRACE_STATE_H
#define ANALYSIS_TRACE_STATE_H

#include "analysis/trace/path/attribution.h"
#include "analysis/trace/replay/replay.h"
#include "analysis/trace/visit.h"

struct trace_state {
    struct world world;
    struct path path;
    struct activity_store activities;
    struct plan plan;
    struct schedule *schedule;
    ARRAY(char *) function_names;    /* of the plan's functions, as the user wrote them */
    process_array processes;         /* of each of the world's members; the profile owns them */
    ARRAY(uint32_t) site_names;      /* for each of the world's sites, an index of trace.sites */
    ARRAY(uint32_t) activity_names;  /* the same, for the sites of the activities */
    wait_sum_array waits;            /* those of the last replay, for trace_waits() */
    const struct segments *segments; /* the profile's */
    /* Only with segments: the place of each sample of each shown member, in order. It is NULL for a
     * sample that is not selected, or that fell in ssrt's own code. */
    ARRAY(const struct place *) sample_places;
};

/* Returns NULL for WORLD_NONE. */
static inline const struct call_site *trace_site_of(const struct trace *trace, uint32_t site) {
    return site == WORLD_NONE ? NULL : &trace->sites.items[trace->state->site_names.items[site]];
}

/* Likewise, for the site of an activity. */
static inline const struct call_site *trace_activity_site(const struct trace *trace,
                                                          uint32_t site) {
    return site == WORLD_NONE ? NULL
                              : &trace->sites.items[trace->state->activity_names.items[site]];
}

/* Returns the process that has one of the world's sites, or NULL for WORLD_NONE. */
static inline const struct process *trace_process_at(const struct trace *trace, uint32_t site) {
    const struct trace_state *state = trace->state;
    return site == WORLD_NONE ? NULL
                              : state->processes.items[state->world.sites.items[site].member];
}

/* Whether any of the profile's ranks recorded a trace (files.c). */
bool trace_recorded(const struct profile *profile);

/* Whether any of its processes, rank or not, traced activities (files.c). */
bool trace_recorded_activities(const struct profile *profile);

/* Chooses the files of one job, indexes them, and makes the world (files.c). */
void trace_index_files(struct trace_state *state, struct profile *profile,
                       const struct read_options *options);

/* Fills trace.sites and `site_names` before the replay. trace_name() then adds only the samples
 * (naming.c). */
void trace_name_sites(struct trace *trace, struct profile *profile);

/* Fills the state's plan with the changes that the options ask for (changes.c). */
bool trace_plan(struct trace *trace, struct profile *profile, struct error *error);

/* Notes in the plan which of its functions each sample was in (sampled_functions.c). */
bool trace_find_functions(struct trace_state *state, struct profile *profile, struct error *error);

/* Replays the trace until the clocks agree. The last replay leaves its
 * edges in the state's path, and the caller frees its totals (passes.c). */
struct replay_totals *trace_run_passes(struct trace *trace);

/* Fills the state's activities, and adds their waits to the path's edges (activities.c). */
bool trace_follow_activities(struct trace_state *state, struct replay_totals *totals,
                             struct error *error);

/* Fills trace.late_regions. The sites must have their names (late_regions.c). */
bool trace_find_late_regions(struct trace *trace, struct error *error);

/* Fills trace.sites and `site_names`, adds the samples to trace.late_functions, and fills
 * `sample_places` (naming.c). */
void trace_name(struct trace *trace, struct profile *profile, const struct replay_totals *totals);

/* Completes the trace's tables, and takes the waits out of the totals (tables.c). */
void trace_fill_tables(struct trace *trace, const struct profile *profile,
                       struct replay_totals *totals, path_time_array *path);

/* Fills the trace's predictions from the state's schedule. The tables must be filled
 * (predictions.c). */
void trace_predict(struct trace *trace, struct profile *profile,
                   const struct replay_totals *totals);

/* Whether every rank of the job has a trace, and none ran out of room (predictions.c). */
bool trace_is_complete(const struct trace *trace);

/* The plan's changes: that of an ideal network, then those of -whatif, and last that of an even
 * load if the options ask for it. */
enum { CHANGE_NETWORK, CHANGE_FIRST_ASKED };

extern const struct shape wait_shape, rank_shape, late_shape;

/* Returns one of a replay's sums as a row, with the names of its sites and ranks. */
struct wait_row trace_wait_row(const struct trace *trace, const struct wait_sum *sum);

/* Returns a table like trace.wait_sites. It reorders the sums. */
struct table trace_wait_sites(const struct trace *trace, wait_sum_array *sums);

#endif
