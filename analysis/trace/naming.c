/* From the files' own stacks and call numbers to source lines and names. */
#include "analysis/model/file_pack.h"
#include "analysis/model/sites.h"
#include "analysis/trace/state.h"
#include "common/order.h"

struct late_row {
    uint32_t member, site; /* of trace.sites, which still moves */
    const struct function *function;
    uint64_t periods;
};

struct naming {
    struct trace *trace;
    struct profile *profile;
    const struct found_sample *sample, *samples_end;
    struct map site_index;
    ARRAY(struct late_row) late;
};

static const struct place *place_of(struct naming *naming, struct file_data *data, uint32_t stream,
                                    uint32_t stack) {
    struct stacks *stacks = &naming->profile->stacks;
    uint32_t node = stacks_import_id(stacks, data, stream, stack);
    return stacks->nodes.items[node].place;
}

static bool is_mpi_call(const struct function *function) {
    return strncmp(function->name + (*function->name == 'P'), "MPI_", 4) == 0;
}

/* The function that a user would look for: their own, or the MPI call that it was in. */
static const struct function *function_of(struct naming *naming, struct file_data *data,
                                          const struct found_sample *sample) {
    struct stacks *stacks = &naming->profile->stacks;
    uint32_t node = stacks_import_id(stacks, data, sample->stream, sample->stack), call = 0;
    const struct stack_node *nodes = stacks->nodes.items;
    for (uint32_t at = node; at; at = nodes[at].caller)
        call = is_mpi_call(nodes[at].place->function) ? at : call;
    while (nodes[node].caller && strstr(nodes[node].place->function->dso ?: "", "vdso"))
        node = nodes[node].caller;
    return nodes[call ?: sites_trim(stacks, node)].place->function;
}

static uint32_t name_site(struct naming *naming, struct file_data *data,
                          const struct survey_site *site) {
    const struct file_call *known = file_data_call(data, site->call);
    const char *call = names_intern(&naming->profile->names, known ? known->name : "[unknown]");
    const struct place *place = place_of(naming, data, site->stream, site->stack);
    uint64_t key[] = {(uintptr_t)call, (uintptr_t)place->function->name, (uintptr_t)place->file,
                      place->line};
    bool added;
    uint32_t id = (uint32_t)map_add(&naming->site_index, key, sizeof key, &added);
    if (added)
        array_push(&naming->trace->sites, {call, place, id});
    return id;
}

static void name_member(void *context, size_t index, void *result) {
    struct naming *naming = context;
    struct file_data *data = result;
    struct trace_state *state = naming->trace->state;
    const struct map *sites = &state->job.members.items[index].survey.sites;
    stacks_begin(&naming->profile->stacks, data);
    for (size_t i = 0; i < map_count(sites); i++)
        array_push(&state->site_names, name_site(naming, data, map_key(sites, i)));
    for (; naming->sample != naming->samples_end && naming->sample->site < state->site_names.count;
         naming->sample++) {
        const struct found_sample *sample = naming->sample;
        array_push(&naming->late, {(uint32_t)index, state->site_names.items[sample->site],
                                   function_of(naming, data, sample), sample->periods});
    }
    file_data_free(data);
}

static int compare_samples(const void *left, const void *right) {
    const struct found_sample *a = left, *b = right;
    return ORDER(a->site, b->site) ?: ORDER(a->stream, b->stream) ?: ORDER(a->stack, b->stack);
}

static int compare_targets(const struct late_row *a, const struct late_row *b) {
    return ORDER(a->member, b->member) ?: ORDER(a->site, b->site);
}

static int compare_rows(const void *left, const void *right) {
    const struct late_row *a = left, *b = right;
    return compare_targets(a, b) ?: function_compare(a->function, b->function);
}

static int compare_functions(const void *left, const void *right) {
    const struct trace_late_function *a = left, *b = right;
    return ORDER(b->periods, a->periods)
               ?: ORDER(a->process->rank, b->process->rank)
                  ?: ORDER(a->site->id, b->site->id) ?: function_compare(a->function, b->function);
}

static void sum_late_functions(struct naming *naming) {
    struct trace *trace = naming->trace;
    const struct late_row *rows = naming->late.items;
    array_sort(&naming->late, compare_rows);
    for (size_t from = 0, to; from < naming->late.count; from = to) {
        size_t first = trace->late_functions.count;
        uint64_t periods = 0;
        for (to = from; to < naming->late.count && !compare_targets(&rows[from], &rows[to]); to++) {
            if (to == from || rows[to].function != rows[to - 1].function)
                array_push(&trace->late_functions,
                           {trace->state->processes.items[rows[to].member],
                            &trace->sites.items[rows[to].site], .function = rows[to].function});
            trace->late_functions.items[trace->late_functions.count - 1].periods +=
                rows[to].periods;
            periods += rows[to].periods;
        }
        for (size_t i = first; periods && i < trace->late_functions.count; i++)
            trace->late_functions.items[i].share =
                (double)trace->late_functions.items[i].periods / (double)periods;
    }
    array_sort(&trace->late_functions, compare_functions);
}

void trace_name(struct trace *trace, struct profile *profile, struct findings *findings) {
    struct naming naming = {trace, .profile = profile};
    array_sort(&findings->samples, compare_samples);
    if (findings->samples.count) {
        naming.sample = findings->samples.items;
        naming.samples_end = naming.sample + findings->samples.count;
    }
    file_data_read_all(&trace->state->processes, &(struct read_options){0}, name_member, &naming);
    sum_late_functions(&naming);
    array_free(&naming.late);
    map_free(&naming.site_index);
}
