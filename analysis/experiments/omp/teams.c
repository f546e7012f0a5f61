/* Puts the threads' states together into teams, for the hang analysis. A worker's state names only
 * its region and the thread that opened it. That thread's state tells whether it is still open. */
#include "analysis/experiments/omp/omp.h"
#include "analysis/model/stacks.h"

struct known_thread {
    uint32_t stream;
    struct format_omp_thread state;
    /* For each level: its region, and the team if this thread opened that. */
    const struct place *regions[FORMAT_OMP_LEVELS];
    size_t teams[FORMAT_OMP_LEVELS];
};

struct reading {
    struct stacks *stacks;
    struct file_data *data;
    struct teams *result;
    struct map stream_index;
    ARRAY(struct known_thread) known; /* indexed as the result's threads are */
};

static const struct place *site_of(struct reading *reading, uint32_t stream, uint32_t id) {
    uint32_t node = id ? stacks_import_id(reading->stacks, reading->data, stream, id) : 0;
    return node ? reading->stacks->nodes.items[node].place : NULL;
}

static const struct place *region_of(struct reading *reading, uint32_t stream, uint32_t id) {
    uint32_t node = stacks_import_id(reading->stacks, reading->data, stream, id);
    node = omp_locate_region(reading->stacks, node, &(struct omp_region_row){0});
    return reading->stacks->nodes.items[node].place;
}

static void add_thread(struct reading *reading, const struct thread_state *stored, size_t source) {
    struct known_thread known = {.stream = stored->stream};
    struct format_omp_thread *state = &known.state;
    if (stored->size < sizeof *state)
        return;
    memcpy(state, stored->bytes, sizeof *state);
    const struct file_thread *thread = file_data_thread(reading->data, state->thread);
    bool is_new = false;
    if (!thread || !thread->end_ticks)
        map_add(&reading->stream_index, &known.stream, sizeof known.stream, &is_new);
    if (!is_new)
        return;
    state->depth = state->depth < FORMAT_OMP_LEVELS ? state->depth : FORMAT_OMP_LEVELS;
    for (uint32_t i = 0; i < state->depth; i++) {
        const struct format_omp_level *level = &state->levels[i];
        bool opened = format_omp_is_open(&level->region);
        struct format_omp_key key = (opened ? level->region : level->body).keys.parts;
        known.regions[i] = region_of(reading, known.stream, key.region);
        known.teams[i] = opened ? reading->result->teams.count : TEAM_NONE;
        if (opened)
            array_push(&reading->result->teams, {.size = key.number});
    }
    array_push(&reading->known, known);
    array_push(&reading->result->threads, {.source = source, .thread = state->thread});
}

/* Returns TEAM_NONE if the worker's region has ended. It does so too if a region has opened itself
 * again, so that the worker could be in either team. */
static size_t team_of_worker(const struct reading *reading, const struct known_thread *worker) {
    const struct format_omp_stretch *body = &worker->state.levels->body;
    uint32_t stream = body->keys.parts.other;
    size_t at = map_find(&reading->stream_index, &stream, sizeof stream);
    size_t team = TEAM_NONE, found = 0;
    const struct known_thread *opener = at == MAP_MISSING ? NULL : &reading->known.items[at];
    for (uint32_t i = 0; opener && i < opener->state.depth; i++)
        if (opener->teams[i] != TEAM_NONE && opener->regions[i] == worker->regions[0] &&
            opener->state.levels[i].region.start <= body->start) {
            team = opener->teams[i];
            found++;
        }
    return found == 1 ? team : TEAM_NONE;
}

static void join_teams(struct reading *reading, size_t index) {
    const struct known_thread *known = &reading->known.items[index];
    struct team_thread *thread = &reading->result->threads.items[index];
    thread->team = TEAM_NONE;
    thread->number = thread->thread;
    for (uint32_t i = 0; i < known->state.depth; i++) {
        bool opened = known->teams[i] != TEAM_NONE;
        thread->team = opened || i ? known->teams[i] : team_of_worker(reading, known);
        thread->number = opened ? 0 : known->state.levels[i].body.keys.parts.number;
        thread->region = known->regions[i];
        if (thread->team != TEAM_NONE)
            array_push(&reading->result->teams.items[thread->team].members,
                       {index, thread->number});
    }
}

static void decide_state(struct reading *reading, size_t index) {
    static const enum team_state waits[] = {[FORMAT_OMP_BARRIER] = TEAM_BARRIER,
                                            [FORMAT_OMP_TASKWAIT] = TEAM_TASKWAIT,
                                            [FORMAT_OMP_CRITICAL] = TEAM_CRITICAL,
                                            [FORMAT_OMP_LOCK] = TEAM_LOCK,
                                            [FORMAT_OMP_ORDERED] = TEAM_ORDERED};
    const struct known_thread *known = &reading->known.items[index];
    struct team_thread *thread = &reading->result->threads.items[index];
    const struct format_omp_stretch *wait = &known->state.wait;
    struct format_omp_level level = {0};
    if (known->state.depth)
        level = known->state.levels[known->state.depth - 1];
    struct format_omp_key key = wait->keys.parts;
    thread->state = TEAM_WORKING;
    thread->since_ticks = known->state.depth ? level.body.start ?: level.region.start
                                             : known->state.levels->region.end;
    if (level.body.start && level.body.end && !format_omp_is_open(wait)) {
        thread->state = thread->team == TEAM_NONE ? TEAM_IDLE : TEAM_CLOSING_BARRIER;
        thread->wait = TEAM_CLOSING_BARRIER;
        thread->site = thread->region;
        thread->since_ticks = level.body.end;
    } else if (wait->start && wait->start >= thread->since_ticks &&
               key.kind >= FORMAT_OMP_BARRIER && key.kind < FORMAT_OMP_KINDS) {
        thread->wait = waits[key.kind];
        thread->state = wait->end ? TEAM_WORKING : thread->wait;
        thread->site = site_of(reading, known->stream, key.site);
        thread->holder = wait->end ? NULL : site_of(reading, known->stream, key.other);
        thread->since_ticks = wait->end ?: wait->start;
    }
}

void omp_read_teams(struct stacks *stacks, struct file_data *data, const thread_state_list *states,
                    struct teams *teams) {
    struct reading reading = {.stacks = stacks, .data = data, .result = teams};
    for (size_t i = 0; i < states->count; i++)
        add_thread(&reading, &states->items[i], i);
    for (size_t i = 0; i < reading.known.count; i++) {
        join_teams(&reading, i);
        decide_state(&reading, i);
    }
    map_free(&reading.stream_index);
    array_free(&reading.known);
}
