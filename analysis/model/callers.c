#include "analysis/model/callers.h"

#include "analysis/model/profile.h"
#include "analysis/model/sites.h"

/* The runtime records fewer callers than this. The limit keeps a damaged file from costing a long
 * walk for each of its records. */
enum { CALLERS_MAX = 64 };

static bool is_skipped_object(const char *path) {
    const struct function anywhere = {.name = "", .dso = path};
    return sites_is_library(&anywhere) || sites_is_openmp(&anywhere);
}

/* Names in brackets, such as [unknown], are ssrt's own. */
static bool is_telling(const struct function *function) {
    return !function->unnamed && *function->name != '[' && strcmp(function->name, "_start") != 0 &&
           !sites_is_library(function) && !sites_is_openmp(function);
}

static const struct function *nearest(const struct stacks *stacks, uint64_t node) {
    const struct stack_node *nodes = stacks->nodes.items;
    while ((node = nodes[node].caller))
        if (is_telling(nodes[node].place->function))
            return nodes[node].place->function;
    return NULL;
}

void callers_note(struct stacks *stacks, uint32_t node, uint64_t weight) {
    const struct stack_node *site = &stacks->nodes.items[node];
    if (site->place->function->unnamed && site->caller)
        symbols_add_caller(stacks->symbols, site->place->function, nearest(stacks, node), weight);
}

/* Works like nearest() on a file's own frames, so that the profile gains no stacks that nothing
 * weighs. It opens no object that would be skipped anyway. */
static const struct function *nearest_in_file(struct stacks *stacks, const struct file_data *data,
                                              const struct file_callers *callers) {
    const struct file_frame *frame = file_data_frame(data, callers->stream, callers->stack);
    for (int i = 0; frame && i < CALLERS_MAX; i++) {
        frame = file_data_frame(data, callers->stream, frame->caller);
        const struct file_function *python =
            frame && frame->python ? file_data_function(data, callers->stream, frame->python)
                                   : NULL;
        if (python && python_owner_of(python->file) != PYTHON_LIBRARY)
            return symbols_python(stacks->symbols, python->name, python->file, python->line,
                                  python->line)
                ->function;
        struct object *object = frame ? stacks_object(stacks, data, frame) : NULL;
        if (!object || is_skipped_object(file_data_object(data, frame->object)->path.data))
            continue;
        size_t count;
        const struct place *const *places =
            symbols_resolve(stacks->symbols, object, frame->address, &count);
        while (count--)
            if (is_telling(places[count]->function))
                return places[count]->function;
    }
    return NULL;
}

void callers_import(struct stacks *stacks, const struct file_data *data) {
    array_each (callers, &data->callers) {
        const struct file_frame *site = file_data_frame(data, callers->stream, callers->site);
        struct object *object = site ? stacks_object(stacks, data, site) : NULL;
        if (!object)
            continue;
        size_t count;
        const struct function *function =
            symbols_resolve(stacks->symbols, object, site->address, &count)[0]->function;
        if (function->unnamed)
            symbols_add_caller(stacks->symbols, function, nearest_in_file(stacks, data, callers),
                               1);
    }
}

const struct function *callers_heaviest(const struct metric *metric,
                                        const struct function *function) {
    if (!function->unnamed)
        return NULL;
    const struct stacks *stacks = &metric->results->profile->stacks;
    double *weights = memory_zeroed(symbols_function_count(stacks->symbols), sizeof *weights);
    const struct function *heaviest = NULL;
    rows_each (const struct row_keys, row, &results_table(metric->results, "stacks")->rows) {
        uint64_t node = row->stack;
        while (node && stacks->nodes.items[node].place->function != function)
            node = stacks->nodes.items[node].caller;
        const struct function *caller = node ? nearest(stacks, node) : NULL;
        double weight = metric_weight(metric, row).value;
        if (caller && (weights[caller->id] += weight) > (heaviest ? weights[heaviest->id] : 0))
            heaviest = caller;
    }
    free(weights);
    return heaviest;
}
