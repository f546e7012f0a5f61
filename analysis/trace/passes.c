/* Decides which replays a trace needs. With several clocks, a first replay fits them. The next
 * finds the waits. If messages still arrive before they were sent, further replays repair the
 * clocks. */
#include "analysis/trace/state.h"
#include "common/progress.h"

enum { REPAIRS_MAX = 5, SLICES_MAX = 4096, SLICE_CELLS_MAX = 1 << 21, SLICE_MIN_NS = 100000 };

/* Returns the number of pairs of clocks that exchanged messages. */
static size_t fit(struct world *world) {
    progress_step("fitting the clocks", world->calls);
    struct replay_totals *totals =
        replay_run(world, (struct replay_options){.note_delays = true}, NULL, NULL);
    size_t pairs = totals->delays.pairs.count;
    clocks_fit(world->clocks.items, world->clocks.count, &totals->delays);
    task_free_result(&replay_task, totals);
    return pairs;
}

static struct time_span life_of(const struct world *world) {
    struct time_span life = {CLOCK_TIME_MAX, -CLOCK_TIME_MAX};
    array_each (member, &world->members) {
        int64_t start = world_time(world, member, member->index.start);
        int64_t end = world_time(world, member, member->index.end);
        life.from = start < life.from ? start : life.from;
        life.to = end > life.to ? end : life.to;
    }
    return life;
}

/* Each pair and each clock needs a cell for every slice, so a job with many gets fewer slices. */
static struct clock_slices slices_for(const struct world *world, size_t pairs) {
    struct time_span life = life_of(world);
    int64_t count = (int64_t)(SLICE_CELLS_MAX / (pairs + world->clocks.count)) + 1;
    int64_t length = (life.to - life.from) / (count < SLICES_MAX ? count : SLICES_MAX);
    length = length > SLICE_MIN_NS ? length : SLICE_MIN_NS;
    return (struct clock_slices){life.from, length, (uint32_t)((life.to - life.from) / length + 1)};
}

/* The first replay with fitted clocks notes no delays, because most traces need no repair. */
struct replay_totals *trace_run_passes(struct trace *trace) {
    struct trace_state *state = trace->state;
    struct world *world = &state->world;
    size_t pairs = world->clocks.count > 1 ? fit(world) : 0;
    double start = (double)life_of(world).from;
    array_each (clock, &world->clocks)
        clock->offset -= start;

    struct replay_options options = {.fitted = true, .slices = slices_for(world, pairs)};
    for (int repairs = 0;; repairs++, options.note_delays = true) {
        progress_step(repairs ? "repairing the clocks" : "matching messages", world->calls);
        schedule_free(state->schedule);
        state->schedule = schedule_new(world, &state->plan);
        struct replay_totals *totals = replay_run(world, options, &state->path, state->schedule);
        uint64_t backwards = totals->counts.backwards;
        if (!repairs)
            trace->repaired = backwards;
        if (!backwards || !pairs || repairs > REPAIRS_MAX ||
            (repairs &&
             !clocks_repair(world->clocks.items, world->clocks.count, &totals->delays))) {
            trace->repaired -= backwards < trace->repaired ? backwards : trace->repaired;
            return totals;
        }
        task_free_result(&replay_task, totals);
        path_free(&state->path);
    }
}
