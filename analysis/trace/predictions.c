/* Turns the schedule's lanes into the trace's predictions. */
#include "analysis/trace/state.h"

// clang-format off
static const struct shape prediction_shape = SHAPE(prediction,
    COLUMN(prediction, number, COUNT, KEY, .hidden = true),
    COLUMN(prediction, change, TEXT, FIRST),
    COLUMN(prediction, measured_seconds, SECONDS, FIRST),
    COLUMN(prediction, seconds, SECONDS, FIRST),
    COLUMN(prediction, error_seconds, SECONDS, FIRST),
    COLUMN(prediction, gain, REAL, FIRST));
// clang-format on

/* Stands for the run as it was measured. */
#define NO_LANE SIZE_MAX

static double run_seconds(const struct trace_state *state, const struct replay_totals *totals,
                          size_t lane) {
    const struct world *world = &state->world;
    int64_t longest = 0;
    for (uint32_t i = 0; i < world->members.count; i++) {
        const struct world_member *member = &world->members.items[i];
        if (!member->shown || !member->index.tracks.count)
            continue;
        int64_t time =
            world_selected_time(world, member, world->window) - totals->members.items[i].starting;
        if (time > 0 && lane != NO_LANE)
            time -= schedule_saved(state->schedule, i, lane);
        longest = time > longest ? time : longest;
    }
    return trace_seconds(longest);
}

/* A clock that is off moves time between waiting and transfer. Along a path through the run that
 * cancels out, except at the path's two ends. */
static struct prediction predict(const struct trace *trace, const struct replay_totals *totals,
                                 size_t number, const char *text) {
    const struct trace_state *state = trace->state;
    const struct change *change = &state->plan.changes.items[number];
    struct prediction row = {.number = number,
                             .change = text,
                             run_seconds(state, totals, NO_LANE),
                             run_seconds(state, totals, change->first_lane)};
    for (size_t i = 1; i < change->lanes; i++)
        row.error_seconds =
            fmax(row.error_seconds,
                 fabs(run_seconds(state, totals, change->first_lane + i) - row.seconds));
    row.error_seconds += 2 * trace->clock_error + trace_seconds(schedule_unknown(state->schedule));
    row.gain = row.measured_seconds > 0 ? 1 - row.seconds / row.measured_seconds : NAN;
    return row;
}

static bool lacks_ranks(const struct trace_state *state) {
    return (int64_t)state->processes.items[0]->status.ranks > (int64_t)state->processes.count;
}

bool trace_is_complete(const struct trace *trace) {
    return !trace->truncated && !lacks_ranks(trace->state);
}

static void warn(const struct trace *trace, const struct replay_totals *totals,
                 struct warnings *warnings) {
    const struct trace_state *state = trace->state;
    for (size_t i = 0; i < state->function_names.count; i++)
        if (!(totals->functions_at_work & 1U << i))
            warnings_add(warnings,
                         "-whatif changes nothing in %s: it was sampled only inside MPI, outside "
                         "the selection, or on threads that never call MPI",
                         state->function_names.items[i]);
    if (lacks_ranks(state))
        warnings_add(warnings,
                     "-whatif cannot tell waiting for a rank without a trace from transfer; "
                     "trace all ranks with `ssrun -mpi_trace`");
    if (trace->truncated)
        warnings_add(warnings,
                     "-whatif covers only the time that each rank traced; raise `ssrun -max-size`");
}

void trace_predict(struct trace *trace, struct profile *profile,
                   const struct replay_totals *totals) {
    const struct profile_options *options = &profile->options;
    size_t number = CHANGE_FIRST_ASKED;
    trace->network = predict(trace, totals, CHANGE_NETWORK, "network");
    trace->whatif = table_make(&prediction_shape, "number");
    array_each (text, &options->whatif) {
        struct prediction row =
            predict(trace, totals, number++, names_intern(&profile->names, *text));
        table_add(&trace->whatif, &row);
    }
    if (options->whatif.count)
        warn(trace, totals, &profile->warnings);
    schedule_free(trace->state->schedule);
    trace->state->schedule = NULL;
}
