/* Runs the steps that lead from a profile's files to its trace. */
#include "analysis/experiments/mpi/mpi.h"
#include "analysis/trace/state.h"
#include "common/progress.h"

#include <inttypes.h>
#include <math.h>

/* Fills the trace's tracks, start and end. Returns the track on which the critical path
 * ends, or WORLD_NONE if nothing is selected. */
static uint32_t list_tracks(struct trace *trace) {
    const struct world *world = &trace->state->world;
    uint32_t last = WORLD_NONE;
    trace->start = CLOCK_TIME_MAX;
    for (size_t i = 0; i < world->members.count; i++) {
        const struct world_member *member = &world->members.items[i];
        const struct rank_index *index = &member->index;
        const struct process *process = trace->state->processes.items[i];
        uint32_t latest = 0;
        for (uint32_t at = 0; at < index->tracks.count; at++) {
            array_push(&trace->tracks, {.process = process,
                                        .thread = index->tracks.items[at].thread,
                                        .id = member->first_track + at,
                                        .shown = member->shown,
                                        .start = world_time(world, member, index->start),
                                        .end = world_time(world, member, index->end)});
            if (index->tracks.items[at].end > index->tracks.items[latest].end)
                latest = at;
        }
        if (!member->shown || !index->tracks.count)
            continue;
        struct selected_parts parts = world_selected_parts(world, member, world->window);
        for (struct time_span span; world_next_part(&parts, &span);) {
            trace->start = span.from < trace->start ? span.from : trace->start;
            if (last == WORLD_NONE || span.to > trace->end) {
                trace->end = span.to;
                last = member->first_track + latest;
            }
        }
    }
    return last;
}

/* Sums the calls and the time of the shown ranks, which gives the efficiency. */
static void sum_members(struct trace *trace, struct profile *profile,
                        const struct replay_totals *totals) {
    const struct world *world = &trace->state->world;
    struct spread useful = {0}, running = {0};
    size_t count = 0;
    for (size_t i = 0; i < world->members.count; i++) {
        const struct world_member *member = &world->members.items[i];
        const struct member_sum *sum = &totals->members.items[i];
        if (sum->failed)
            warnings_about(&profile->warnings, process_subject(trace->state->processes.items[i]),
                           "the file changed or went away while it was being read");
        if (!member->shown)
            continue;
        double time =
            (double)world_selected_time(world, member, world->window) - (double)sum->starting;
        spread_add(&running, count, fmax(time, 0));
        spread_add(&useful, count++, fmax(time - (double)sum->communicating, 0));
        trace->calls += sum->calls;
        time_add(&trace->communicating, sum->communicating);
    }
    spread_finish(&useful, count);
    spread_finish(&running, count);
    trace->running = clock_bounded(running.sum);
    trace->efficiency = efficiency_of(&useful, &running);
}

static void warn_of_clocks(const struct trace *trace, struct warnings *warnings) {
    rows_each (const struct clock_row, clock, &trace->clocks.rows)
        if (isinf(clock->error))
            warnings_about(warnings, process_subject(clock->keys.process),
                           "too few messages tie this clock to the others, so it rests on the "
                           "wall clock; waits across hosts may be off by that clock's error");
    if (trace->counts.backwards)
        warnings_add(warnings,
                     "no repair of the clocks lets %" PRIu64 " of the messages and collectives end "
                     "after they began; they may be mismatched, and are shown as taking no time",
                     trace->counts.backwards);
}

static bool nothing_selected(const struct trace *trace, struct error *error) {
    int64_t end = 0;
    array_each (track, &trace->tracks)
        end = track->end > end ? track->end : end;
    return error_set(error, "nothing of the trace is selected; it runs from 0 to %.6f s",
                     (double)end / 1e9);
}

static bool analyse(struct trace *trace, struct profile *profile, struct error *error) {
    struct trace_state *state = trace->state;
    struct replay_totals *totals = trace_run_passes(trace);
    uint32_t last = list_tracks(trace);
    struct time_span selected = {trace->start, trace->end};
    bool ok = last == WORLD_NONE ? nothing_selected(trace, error)
                                 : path_walk(&state->path, &state->world, last, selected, error);
    if (ok) {
        path_time_array *path = path_attribute(&state->path, &state->world);
        trace_name(trace, profile, totals);
        trace_fill_tables(trace, profile, totals, path);
        sum_members(trace, profile, totals);
        warn_of_clocks(trace, &profile->warnings);
        task_free_result(&attribution_task, path);
        ok = spool_check(&state->path.segments, error);
    }
    task_free_result(&replay_task, totals);
    return ok;
}

static bool load(struct profile *profile, const struct profile_options *options,
                 struct error *error) {
    struct trace *trace = profile->trace = memory_zeroed(1, sizeof *trace);
    struct trace_state *state = trace->state = memory_zeroed(1, sizeof *state);
    struct trace_window window = options->window;
    state->segments = &profile->options.read.segments;
    trace_index_files(state, profile, &options->read);
    if (window.set)
        state->world.window =
            (struct time_span){clock_bounded(window.from * 1e9), clock_bounded(window.to * 1e9)};
    bool ok = state->world.calls ? analyse(trace, profile, error)
                                 : error_set(error, "the trace holds no MPI call");
    progress_end();
    if (!window.set)
        trace->efficiency =
            ((struct mpi_summary *)profile_account(profile, ACCOUNT_MPI)->summary)->efficiency;
    return ok;
}

bool trace_attach(struct profile *profile, const struct profile_options *options,
                  struct error *error) {
    bool required = options->trace == TRACE_REQUIRED;
    if (options->trace == TRACE_UNWANTED || !trace_recorded(profile))
        return !required ||
               error_set(error, "the run has no trace; record one with `ssrun -mpi_trace`");
    if (load(profile, options, error))
        return true;
    trace_detach(profile);
    if (!required)
        warnings_add(&profile->warnings, "the trace is left out: %s", error->text);
    return !required;
}

void trace_detach(struct profile *profile) {
    struct trace *trace = profile->trace;
    if (!trace)
        return;
    buffer_free_owned(world_pack, &trace->state->world);
    path_free(&trace->state->path);
    array_free(&trace->state->processes);
    array_free(&trace->state->site_names);
    array_free(&trace->state->waits);
    free(trace->state);
    array_free(&trace->sites);
    array_free(&trace->tracks);
    struct trace_segments *segments = &trace->by_segment;
    struct table *tables[] = {&trace->ranks,
                              &trace->unmatched,
                              &trace->wait_sites,
                              &trace->late_functions,
                              &trace->path_by_rank,
                              &trace->path,
                              &trace->clocks,
                              &segments->sites,
                              &segments->causes,
                              &segments->kinds,
                              &segments->ranks,
                              &trace->late_calls,
                              NULL};
    for (size_t i = 0; tables[i]; i++)
        table_free(tables[i]);
    array_each (table, &segments->phases)
        table_free(table);
    array_free(&segments->phases);
    free(trace);
    profile->trace = NULL;
}
