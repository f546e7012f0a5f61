#include "analysis/model/stacks.h"

#include "analysis/model/openmp/frames.h"
#include "analysis/model/python/frames.h"
#include "settings/experiments.h"

static const char runtime_name[] = "[ssrt]";

bool stacks_is_runtime(const struct place *place) {
    return place->function->name == runtime_name;
}

void stacks_init(struct stacks *stacks, struct symbols *symbols) {
    *stacks = (struct stacks){.symbols = symbols};
    array_extend(&stacks->nodes, 1);
}

static struct stacks_object object_of(const struct stacks *stacks, const struct file_data *data,
                                      const struct file_frame *frame) {
    const struct format_object_record *record = file_data_object(data, frame->object);
    return record ? stacks->objects.items[record - data->objects.items] : (struct stacks_object){0};
}

bool stacks_is_runtime_object(const char *path) {
    static const char *const libraries[] = {"libssrt.so.", "libss.so.0", NULL};
    const char *name = names_base(path), *module = strstr(path, "/ssrt/ssrt_");
    return names_start_with_any(name, libraries) || (module && module + strlen("/ssrt/") == name);
}

void stacks_begin(struct stacks *stacks, const struct file_data *data) {
    /* The reports on files of release 0.1.0 stay as they were, with the runtime's own names. */
    bool folds = data->usage.measured & FORMAT_MEASURED_OVERHEAD;
    bool openmp = data->modules & 1u << MODULE_OMP;
    stacks->objects.count = 0;
    bool hides = data->interpreter && !stacks->native;
    stacks->has_python |= data->functions.count > 0;
    array_each (record, &data->objects)
        array_push(&stacks->objects, {symbols_object(stacks->symbols, record),
                                      folds && stacks_is_runtime_object(record->path.data),
                                      hides && python_is_interpreter(record->path.data),
                                      hides && record->id == data->interpreter,
                                      openmp && openmp_is_runtime(record->path.data),
                                      openmp && openmp_is_system(record->path.data)});
    array_each (frame, &data->frames) {
        struct stacks_object own = object_of(stacks, data, frame);
        if (own.object && !own.is_runtime && !own.is_interpreter && !own.is_openmp &&
            !frame->only_caller)
            symbols_expect(stacks->symbols, own.object);
        stacks->has_generated_code |= !frame->object && !frame->python && !frame->is_root;
    }
    symbols_load_expected(stacks->symbols);
}

/* An OpenMP region that seems to call itself is clang's wrapper calling the region's body. */
static uint32_t child_of(struct stacks *stacks, uint32_t caller, const struct place *place) {
    const struct stack_node *above = &stacks->nodes.items[caller];
    if (place->function->parent && caller && above->place->function == place->function)
        caller = above->caller;
    uint32_t key[] = {caller, place->id};
    bool added;
    uint32_t node = (uint32_t)map_add(&stacks->index, key, sizeof key, &added) + 1;
    if (added)
        array_push(&stacks->nodes, {place, caller});
    return node;
}

static uint32_t descend(struct stacks *stacks, uint32_t node, struct stacks_object own,
                        const struct file_frame *frame) {
    if (own.is_interpreter)
        return python_hide(stacks, node);
    size_t count;
    bool is_stray = frame->entry && symbols_is_stray(stacks->symbols, own.object, frame->address);
    const struct place *const *places = symbols_resolve(
        stacks->symbols, own.object, is_stray ? frame->entry : frame->address, &count);
    if (own.embeds_python && python_is_own_function(places[0]->function))
        return python_hide(stacks, node);
    for (size_t i = 0; i < (frame->is_entry ? 1 : count); i++)
        node = child_of(stacks, node, places[i]);
    return node;
}

uint32_t stacks_add_named(struct stacks *stacks, uint32_t caller, const char *name,
                          const char *object) {
    uint64_t key[] = {caller, (uintptr_t)name};
    uint32_t *node =
        array_entry(&stacks->named, map_add(&stacks->named_index, key, sizeof key, NULL));
    if (!*node)
        *node = child_of(stacks, caller, symbols_named(stacks->symbols, name, object, NULL, 0));
    return *node;
}

/* Returns a frame's node, given that of its caller. */
static uint32_t import_frame(struct stacks *stacks, const struct file_data *data, uint32_t stream,
                             const struct file_frame *frame, uint32_t node) {
    struct stacks_object own = object_of(stacks, data, frame);
    const struct file_function *function =
        frame->python ? file_data_function(data, stream, frame->python) : NULL;
    if (frame->is_root || frame->in_openmp)
        return node;
    if (function)
        return python_add(stacks, node, function, (uint32_t)frame->address);
    if (!own.is_runtime)
        return descend(stacks, node, own, frame);
    bool again = node && stacks_is_runtime(stacks->nodes.items[node].place);
    return again ? node : stacks_add_named(stacks, node, runtime_name, "libssrt.so");
}

/* The reader lets through no frame whose caller is not lower than itself, but the roots of a
 * damaged file may lead in a circle. */
uint32_t stacks_import_id(struct stacks *stacks, struct file_data *data, uint32_t stream,
                          uint64_t id) {
    struct file_frame *frame;
    while ((frame = id ? file_data_frame(data, stream, id) : NULL) && !frame->node &&
           stacks->pending.count <= data->frames.count) {
        array_push(&stacks->pending, {frame, stream});
        id = frame->is_root ? (uint32_t)frame->address : frame->caller;
        stream = frame->is_root ? (uint32_t)(frame->address >> 32) : stream;
    }
    uint32_t node = frame ? frame->node : 0;
    if (!frame && (id || !stacks->pending.count))
        node = descend(stacks, 0, (struct stacks_object){0}, &(struct file_frame){0});
    while (stacks->pending.count) {
        bool below_openmp = frame && frame->in_openmp;
        frame = stacks->pending.items[--stacks->pending.count].frame;
        stream = stacks->pending.items[stacks->pending.count].stream;
        struct stacks_object own = object_of(stacks, data, frame);
        /* A worker's stack begins with the C library's start of a thread. */
        frame->in_openmp =
            own.is_openmp || (own.is_system && below_openmp) || (frame->is_root && frame->address);
        frame->node = node = import_frame(stacks, data, stream, frame, node);
    }
    return frame && (frame->in_openmp || frame->is_root)
               ? openmp_add_frame(stacks, node, frame->activity)
               : node;
}

uint32_t stacks_add(struct stacks *stacks, uint32_t caller, const struct place *place) {
    return child_of(stacks, caller, place);
}

struct object *stacks_object(const struct stacks *stacks, const struct file_data *data,
                             const struct file_frame *frame) {
    struct stacks_object own = object_of(stacks, data, frame);
    return own.is_runtime || own.is_interpreter ? NULL : own.object;
}

void stacks_free(struct stacks *stacks) {
    array_free(&stacks->nodes);
    array_free(&stacks->pending);
    array_free(&stacks->objects);
    array_free(&stacks->named);
    array_free(&stacks->folded);
    map_free(&stacks->named_index);
    map_free(&stacks->index);
}
