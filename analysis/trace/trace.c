/* Runs the steps that lead from a profile's files to its trace. */
#include "analysis/experiments/mpi/mpi.h"
#include "analysis/trace/segment_sums.h"
#include "common/progress.h"

#include <inttypes.h>
#include <math.h>

/* Analysing this many calls, activities or ranks takes a few seconds at most. */
enum { SHORT_TRACE_EVENTS = 3000000, SHORT_TRACE_RANKS = 20000 };

/* Fills the trace's tracks, start and end. Returns false if nothing is selected. */
static bool list_tracks(struct trace *trace) {
    const struct world *world = &trace->state->world;
    trace->start = CLOCK_TIME_MAX;
    for (size_t i = 0; i < world->members.count; i++) {
        const struct world_member *member = &world->members.items[i];
        const struct rank_index *index = &member->index;
        for (uint32_t at = 0; at < index_track_count(index); at++) {
            struct time_span life = world_life(world, member->first_track + at);
            array_push(&trace->tracks, {.process = trace->state->processes.items[i],
                                        .rank = member->rank,
                                        .thread = index_thread_of(index, at),
                                        .id = member->first_track + at,
                                        .shown = member->shown,
                                        .start = world_time(world, member, index->start),
                                        .end = world_time(world, member, index->end),
                                        .thread_start = life.from,
                                        .thread_end = life.to});
        }
        if (!member->shown || !index_track_count(index))
            continue;
        struct selected_parts parts = world_selected_parts(world, member, world->window);
        for (struct time_span span; world_next_part(&parts, &span);) {
            trace->start = span.from < trace->start ? span.from : trace->start;
            trace->end = span.to > trace->end ? span.to : trace->end;
        }
    }
    const struct world_member *truncated = world_first_truncated(world);
    if (truncated)
        trace->truncated = trace->state->processes.items[truncated - world->members.items];
    trace->truncated_at = world_shared_until(world);
    return trace->start < trace->end;
}

/* Returns the time that the user asked for of a member, whether it was traced or not. */
static double chosen_seconds(const struct world *world, const struct world_member *member) {
    double seconds = 0;
    array_each (span, &member->index.chosen) {
        struct time_span part =
            time_overlap(world->window, (struct time_span){world_time(world, member, span->from),
                                                           world_time(world, member, span->to)});
        seconds += fmax(trace_seconds(part.to - part.from), 0);
    }
    return seconds;
}

/* Sums the calls and the time of the shown ranks, which gives the shares and the efficiency. */
static void sum_members(struct trace *trace, struct profile *profile,
                        const struct replay_totals *totals) {
    const struct world *world = &trace->state->world;
    struct table all = table_make(&time_shape, "");
    const struct time_row *ranks = NULL;
    process_array shown = {0};
    double shared = 0, waiting = 0;
    for (size_t i = 0; i < world->members.count; i++) {
        const struct world_member *member = &world->members.items[i];
        const struct member_sum *sum = &totals->members.items[i];
        struct process *process = trace->state->processes.items[i];
        if (sum->failed)
            warnings_about(&profile->warnings, process_subject(process),
                           "the file changed or went away while it was being read");
        if (!member->shown)
            continue;
        int64_t selected = world_selected_time(world, member, world->window);
        struct time_row row = time_row_of(
            process, (struct times){.seconds = chosen_seconds(world, member),
                                    .recorded_seconds = trace_seconds(selected),
                                    .mpi_seconds = trace_seconds(sum->starting) +
                                                   trace_seconds(sum->communicating),
                                    .mpi_startup_seconds = trace_seconds(sum->starting)});
        /* The calls of several threads can add up to more than their rank's time. */
        row.times.mpi_seconds = times_in_mpi(&row.times);
        all.member = shown.count;
        array_push(&shown, process);
        ranks = table_add(&all, &row);
        trace->calls += sum->calls;
        trace->unfinished += sum->unfinished;
        time_add(&trace->running, selected > sum->starting ? selected - sum->starting : 0);
        time_add(&trace->communicating, sum->communicating);
        int64_t early =
            world_selected_time(world, member, (struct time_span){0, trace->truncated_at});
        double time = fmax((double)early - (double)sum->shared_starting, 0);
        shared += time;
        waiting += fmin((double)sum->shared_waiting, time);
    }
    table_finish(&all, &shown);
    if (ranks) {
        trace->mpi_share = times_mpi_share(&ranks->times);
        trace->efficiency = efficiency_of_ranks(ranks);
    }
    trace->waiting_share = shared > 0 ? waiting / shared : NAN;
    table_free(&all);
    array_free(&shown);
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
    const struct world *world = &trace->state->world;
    array_each (member, &world->members) {
        int64_t time = world_time(world, member, member->index.traced_until);
        end = member->shown && time > end ? time : end;
    }
    return error_set(error, "nothing of the trace is selected; it runs from 0 to %.6f s",
                     (double)end / 1e9);
}

static bool analyse(struct trace *trace, struct profile *profile, struct error *error) {
    struct trace_state *state = trace->state;
    if (!trace_plan(trace, profile, error))
        return false;
    struct replay_totals *totals = trace_run_passes(trace);
    bool ok = (list_tracks(trace) || nothing_selected(trace, error)) &&
              trace_follow_activities(state, totals, error) &&
              path_walk(&state->path, &state->world, error);
    for (size_t i = 0; i < state->activities.tracks.count; i++)
        trace->tracks.items[i].is_worker = state->activities.tracks.items[i].is_worker;
    if (ok) {
        struct path_cutter cutter = {state, segment_sums_segment_at};
        path_time_array *path =
            path_attribute(&state->path, &state->activities,
                           profile->options.segments ? &cutter : NULL, &state->world);
        trace_name(trace, profile, totals);
        trace_fill_tables(trace, profile, totals, path);
        sum_members(trace, profile, totals);
        trace_predict(trace, profile, totals);
        warn_of_clocks(trace, &profile->warnings);
        task_free_result(&attribution_task, path);
        ok = trace_find_late_regions(trace, error) && spool_check(&state->path.segments, error) &&
             spool_check(&state->activities.spool, error);
    }
    task_free_result(&replay_task, totals);
    return ok;
}

/* Whether the profile has the times of what is selected. It knows no window, and without span
 * records it cannot divide a call among intervals. */
static bool profile_has_times(const struct profile *profile,
                              const struct profile_options *options) {
    bool divided = true;
    array_each (process, &profile->trace->state->processes)
        divided &= ((*process)->status.flags & FORMAT_STATUS_SPANS) != 0;
    return !options->window.set && (divided || !read_options_select(&options->read));
}

static bool load(struct profile *profile, const struct profile_options *options,
                 struct error *error) {
    struct trace *trace = profile->trace = memory_zeroed(1, sizeof *trace);
    struct trace_state *state = trace->state = memory_zeroed(1, sizeof *state);
    struct trace_window window = options->window;
    state->segments = &profile->options.read.segments;
    trace->efficiency = efficiency_of(&(struct spread){0}, &(struct spread){0});
    trace_index_files(state, profile, &options->read);
    if (window.set)
        state->world.window =
            (struct time_span){clock_bounded(window.from * 1e9), clock_bounded(window.to * 1e9)};
    if (options->trace == TRACE_IF_SHORT && state->world.activities > SHORT_TRACE_EVENTS)
        state->world.activities = 0;
    trace->has_mpi = state->world.calls;
    trace->has_activities = state->world.activities;
    bool ok = trace->has_mpi || (trace->has_activities && !options->whatif.count)
                  ? analyse(trace, profile, error)
                  : error_set(error, "the trace holds no MPI call");
    progress_end();
    if (!trace->has_mpi)
        return ok;
    struct mpi_summary *summary = NULL;
    if (profile_has_times(profile, options)) {
        summary = profile_account(profile, ACCOUNT_MPI)->summary;
        trace->efficiency = summary->efficiency;
        trace->mpi_share = times_mpi_share(&summary->times);
    }
    if (ok && trace_is_complete(trace))
        efficiency_split(&trace->efficiency, 1 - trace->network.gain);
    if (summary)
        summary->efficiency = trace->efficiency;
    return ok;
}

static bool is_short(const struct profile *profile) {
    const struct results *mpi = profile_account(profile, ACCOUNT_MPI);
    return mpi && mpi->metrics->total.count <= SHORT_TRACE_EVENTS &&
           mpi->members.count <= SHORT_TRACE_RANKS;
}

bool trace_attach(struct profile *profile, const struct profile_options *options,
                  struct error *error) {
    bool required = options->trace == TRACE_REQUIRED;
    if (options->whatif.count && !trace_recorded(profile))
        return error_set(error, "-whatif needs a trace, and the run has none; record one with "
                                "`ssrun -mpi_trace -usertime`");
    /* Without MPI, a trace adds nothing to the summary. */
    bool recorded = trace_recorded(profile) ||
                    ((required || options->segments) && trace_recorded_activities(profile));
    if (options->trace == TRACE_UNWANTED || !recorded)
        return !required ||
               error_set(error, "the run has no trace; record one with `ssrun -mpi_trace`");
    if (options->trace == TRACE_IF_SHORT && !is_short(profile))
        return true;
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
    schedule_free(trace->state->schedule);
    buffer_free_owned(world_pack, &trace->state->world);
    path_free(&trace->state->path);
    activity_store_free(&trace->state->activities);
    array_free(&trace->state->activity_names);
    buffer_free_owned(plan_pack, &trace->state->plan);
    array_free_pointers(&trace->state->function_names);
    array_free(&trace->state->processes);
    array_free(&trace->state->site_names);
    array_free(&trace->state->waits);
    array_free(&trace->state->sample_places);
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
                              &trace->whatif,
                              &trace->late_regions,
                              &segments->waiters,
                              &trace->path_by_segment,
                              NULL};
    for (size_t i = 0; tables[i]; i++)
        table_free(tables[i]);
    array_each (table, &segments->phases)
        table_free(table);
    array_free(&segments->phases);
    free(trace);
    profile->trace = NULL;
}
