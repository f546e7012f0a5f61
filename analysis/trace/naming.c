/* Gives the trace's sites and samples their names. The world knows them only by the files' own
 * numbers for calls and stacks. */
#include "analysis/model/callers.h"
#include "analysis/model/mpi_frames.h"
#include "analysis/model/sites.h"
#include "analysis/trace/state.h"
#include "settings/experiments.h"

struct naming {
    struct trace *trace;
    struct profile *profile;
    const struct replay_totals *totals;
    size_t next_sample; /* an index into the totals' samples */
    struct map sites;   /* numbers trace.sites, from `first_id` on */
    size_t first_id;
    bool all_samples;                   /* it also fills the state's `sample_places` */
    ARRAY(const struct place *) places; /* by stack node: the results of place_of() so far */
};

static bool is_sleeping(const struct stacks *stacks, uint32_t node) {
    for (; node; node = stacks->nodes.items[node].caller) {
        const char *name = stacks->nodes.items[node].place->function->name;
        if (strstr(name, "nanosleep") || strcmp(name, "sleep") == 0 ||
            strcmp(name, "usleep") == 0 || strcmp(name, "thrd_sleep") == 0)
            return true;
    }
    return false;
}

/* Returns the frame of a sample that a user would look for: the MPI call that the sample was in,
 * or else the user's own function. */
static const struct place *place_of(struct stacks *stacks, uint32_t node) {
    uint32_t call = 0;
    const struct stack_node *nodes = stacks->nodes.items;
    for (uint32_t at = node; at; at = nodes[at].caller)
        call = mpi_frames_name(nodes[at].place->function) ? at : call;
    while (nodes[node].caller && strstr(nodes[node].place->function->dso ?: "", "vdso"))
        node = nodes[node].caller;
    return nodes[call ?: sites_trim(stacks, node)].place;
}

/* Returns the id of the site that has the same call and source line, or else adds it. */
static uint32_t add_site(struct naming *naming, struct call_site site) {
    struct site_key where = place_site_key(site.place);
    uint64_t key[] = {(uintptr_t)site.call, where.function, where.file, where.line};
    size_t number = map_add(&naming->sites, key, sizeof key, NULL);
    site.id = (uint32_t)(naming->first_id + number);
    if (site.id == naming->trace->sites.count)
        array_push(&naming->trace->sites, site);
    return site.id;
}

static uint32_t name_site(struct naming *naming, struct file_data *data,
                          const struct index_site *site) {
    const char *known = file_data_name(data, FORMAT_RECORD_MPI_CALL, site->call);
    const char *call = names_intern(&naming->profile->names, known ?: "[unknown]");
    struct stacks *stacks = &naming->profile->stacks;
    uint32_t node = sites_import(stacks, data, site->stream_id, site->stack, call);
    return add_site(naming, (struct call_site){call, stacks->nodes.items[node].place,
                                               .experiment = module_infos[MODULE_MPI].name});
}

static void name_activities(struct naming *naming, struct file_data *data, size_t member) {
    struct trace_state *state = naming->trace->state;
    struct stacks *stacks = &naming->profile->stacks;
    const struct descriptor *descriptor = descriptor_of_activities();
    while (state->activity_names.count < map_count(&state->activities.sites)) {
        const struct activity_site *site =
            map_key(&state->activities.sites, state->activity_names.count);
        if (site->member != member)
            return;
        const struct activity_kind *kind = &descriptor->activities->kinds[site->name.kind];
        uint32_t node = stacks_import_id(stacks, data, site->name.stream, site->name.stack);
        struct call_site named = {names_intern(&naming->profile->names, kind->name),
                                  descriptor->activities->locate(stacks, node, site->name.kind),
                                  .experiment = descriptor->name, kind->role};
        array_push(&state->activity_names, add_site(naming, named));
    }
}

static void add_sample(struct naming *naming, struct file_data *data, const struct process *process,
                       const struct blamed_sample *sample) {
    struct late_row row = {{.process = process},
                           .late_to = trace_site_of(naming->trace, sample->site),
                           .periods = sample->periods,
                           .waited = sample->waited,
                           .covered = sample->covered};
    if (!sample->waited) {
        struct stacks *stacks = &naming->profile->stacks;
        uint32_t node = stacks_import_id(stacks, data, sample->stream_id, sample->stack);
        row.keys.site = place_of(stacks, node);
        row.slept = is_sleeping(stacks, node) ? row.periods : 0;
        if (!stacks_is_runtime(stacks->nodes.items[node].place))
            table_add(&naming->trace->late_functions, &row);
    }
    table_add(&naming->trace->late_calls, &row);
}

static const struct place *sample_place(struct naming *naming, struct file_data *data,
                                        const struct index_sample *sample) {
    struct stacks *stacks = &naming->profile->stacks;
    uint32_t node = stacks_import_id(stacks, data, sample->stream_id, sample->stack);
    if (node >= naming->places.count)
        array_extend(&naming->places, node + 1 - naming->places.count);
    const struct place **known = &naming->places.items[node];
    if (!*known && !stacks_is_runtime(stacks->nodes.items[node].place))
        *known = place_of(stacks, node);
    return *known;
}

static void name_samples(struct naming *naming, struct file_data *data, size_t number) {
    struct trace_state *state = naming->trace->state;
    const struct world *world = &state->world;
    const struct world_member *member = &world->members.items[number];
    if (!naming->all_samples || !member->shown)
        return;
    array_each (sample, &member->index.samples) {
        bool selected = world_selects(world, member, world_time(world, member, sample->ticks));
        array_push(&state->sample_places, selected ? sample_place(naming, data, sample) : NULL);
    }
}

static void name_member(void *context, size_t number, void *result) {
    struct naming *naming = context;
    struct file_data *data = result;
    struct trace_state *state = naming->trace->state;
    const struct map *sites = &state->world.members.items[number].index.sites;
    stacks_begin(&naming->profile->stacks, data);
    callers_import(&naming->profile->stacks, data);
    size_t end = state->world.members.items[number].first_site + map_count(sites);
    for (size_t i = 0; state->site_names.count < end; i++)
        array_push(&state->site_names, name_site(naming, data, map_key(sites, i)));
    name_activities(naming, data, number);
    /* The samples are in the order of their members, so this member's come next. */
    for (; naming->next_sample < naming->totals->samples.count; naming->next_sample++) {
        const struct blamed_sample *sample = &naming->totals->samples.items[naming->next_sample];
        if (sample->site >= end)
            break;
        add_sample(naming, data, state->processes.items[number], sample);
    }
    name_samples(naming, data, number);
    file_data_free(data);
}

static void read_names(struct trace *trace, struct profile *profile,
                       const struct replay_totals *totals, bool all_samples) {
    struct naming naming = {trace, profile, totals, .first_id = trace->sites.count,
                            .all_samples = all_samples};
    /* The samples' rows point into the array, so it must not move while it is filled. */
    array_extend(&trace->sites,
                 trace->state->world.sites.count + map_count(&trace->state->activities.sites));
    trace->sites.count = naming.first_id;
    file_data_read_all(&trace->state->processes, &(struct read_options){.no_rows = true},
                       name_member, &naming);
    map_free(&naming.sites);
    array_free(&naming.places);
}

void trace_name_sites(struct trace *trace, struct profile *profile) {
    read_names(trace, profile, &(struct replay_totals){0}, false);
}

void trace_name(struct trace *trace, struct profile *profile, const struct replay_totals *totals) {
    trace->late_functions = table_make(&late_shape, "process late_to function");
    trace->late_calls = table_make(&late_shape, "process late_to");
    bool all_samples = profile->options.segments && profile_sampled(profile);
    if (!trace->state->site_names.count || totals->samples.count ||
        trace->state->world.activities || all_samples)
        read_names(trace, profile, totals, all_samples);
}
