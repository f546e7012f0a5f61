#include "analysis/symbols/symbols.h"

#include "analysis/parallel/pool.h"
#include "analysis/symbols/aggregate_names.h"
#include "analysis/symbols/call_paths.h"
#include "analysis/symbols/outlined.h"
#include "common/order.h"

/* The places at one address. */
struct resolved {
    size_t first, count;           /* in `chains` */
    size_t first_path, path_count; /* in `paths`, once they were searched for */
    bool found, stored, searched;
};

/* The functions of one object that have one short name. */
struct namesakes {
    ARRAY(struct function *) functions;
    bool differ; /* in their signatures */
};

struct symbols {
    struct names *names;
    struct warnings *warnings;
    ARRAY(const char *) offers;
    struct aggregate_names stored;
    struct map object_index, function_index, place_index, address_index, namesake_index;
    struct map caller_index;
    ARRAY(size_t) caller_slots; /* for each function and caller, an index into its `callers` */
    ARRAY(struct object *) objects, expected;
    ARRAY(struct function *) functions;
    ARRAY(struct namesakes) namesakes;
    ARRAY(struct place *) places, lineless;
    ARRAY(struct call_path) paths;
    ARRAY(struct resolved) addresses;
    ARRAY(const struct place *) chains;
};

struct symbols *symbols_new(struct names *names, struct warnings *warnings) {
    struct symbols *symbols = memory_zeroed(1, sizeof *symbols);
    symbols->names = names;
    symbols->warnings = warnings;
    return symbols;
}

void symbols_offer(struct symbols *symbols, const char *path) {
    array_push(&symbols->offers, names_intern(symbols->names, path));
}

bool symbols_use_offer(const struct symbols *symbols, const char *path) {
    struct elf_file file = {0};
    for (size_t i = 0; !file.elf && i < symbols->objects.count; i++)
        elf_file_open(&file, path, &symbols->objects.items[i]->record);
    bool used = file.elf || !symbols->objects.count;
    elf_file_close(&file);
    return used;
}

void symbols_refuse_offer(struct warnings *warnings, const char *path) {
    warnings_add(warnings,
                 "%s is not the program that ran, nor one of its libraries (it may have been "
                 "rebuilt), and is not used",
                 path);
}

bool symbols_lack_object(const struct symbols *symbols, const char *name) {
    array_each (object, &symbols->objects)
        if ((*object)->loaded && !(*object)->file.elf && !(*object)->debug.elf &&
            strcmp(names_base((*object)->path), name) == 0)
            return true;
    return false;
}

static struct format_object_record record_of(const struct symbols *symbols, const char *dso) {
    array_each (object, &symbols->objects)
        if ((*object)->path == dso)
            return (*object)->record;
    return (struct format_object_record){0};
}

bool symbols_same_build(const struct symbols *a, const char *a_dso, const struct symbols *b,
                        const char *b_dso) {
    struct format_object_record one = record_of(a, a_dso), other = record_of(b, b_dso);
    if (!one.build_id.size || !other.build_id.size)
        return one.file_size == other.file_size && one.modified_ns == other.modified_ns;
    return one.build_id.size == other.build_id.size &&
           memcmp(one.build_id.data, other.build_id.data, one.build_id.size) == 0;
}

void symbols_use_aggregate(struct symbols *symbols, const char *path) {
    aggregate_names_load(&symbols->stored, names_intern(symbols->names, path), symbols->names,
                         symbols->warnings);
}

/* An offered file with debug information is used in place of an aggregate's names, because the
 * aggregate may have been made without that information. */
static size_t find_stored(struct symbols *symbols, const struct object *object) {
    size_t stored = object_index(&symbols->stored.objects, object->path, &object->record, false);
    for (size_t i = 0; stored != MAP_MISSING && i < symbols->offers.count; i++) {
        struct elf_file file = {0};
        elf_file_open(&file, symbols->offers.items[i], &object->record);
        if (file.dwarf)
            stored = MAP_MISSING;
        elf_file_close(&file);
    }
    return stored;
}

struct object *symbols_object(struct symbols *symbols, const struct format_object_record *record) {
    const char *path = names_intern_sized(symbols->names, record->path.data, record->path.size);
    size_t index = object_index(&symbols->object_index, path, record, true);
    if (index == symbols->objects.count) {
        struct object *object = object_new(path, record);
        object->stored = find_stored(symbols, object);
        array_push(&symbols->objects, object);
    }
    return symbols->objects.items[index];
}

void symbols_expect(struct symbols *symbols, struct object *object) {
    if (!object->loaded && !object->expected && object->stored == MAP_MISSING)
        array_push(&symbols->expected, object);
    object->expected = true;
}

static void *load_one(void *context, size_t index) {
    struct symbols *symbols = context;
    object_load(symbols->expected.items[index], symbols->offers.items, symbols->offers.count,
                symbols->names);
    return NULL;
}

void symbols_load_expected(struct symbols *symbols) {
    if (symbols->expected.count)
        parallel_run(&(struct parallel_jobs){symbols->expected.count, symbols, load_one, NULL});
    symbols->expected.count = 0;
}

/* Gives functions their signatures as names, if their short names are not enough. */
static void tell_apart(struct symbols *symbols, struct function *function) {
    const char *key[] = {function->short_name, function->dso};
    struct namesakes *namesakes =
        array_entry(&symbols->namesakes, map_add(&symbols->namesake_index, key, sizeof key, NULL));
    array_push(&namesakes->functions, function);
    bool differ =
        namesakes->differ || function->signature != namesakes->functions.items[0]->signature;
    for (size_t i = namesakes->differ ? namesakes->functions.count - 1 : 0;
         differ && i < namesakes->functions.count; i++)
        namesakes->functions.items[i]->name = namesakes->functions.items[i]->signature;
    namesakes->differ = differ;
}

/* This goes by the name, because an aggregate stores nothing else. */
static bool is_address(const char *name, const char *dso) {
    size_t length = dso ? strlen(names_base(dso)) : 0;
    return dso && strncmp(name, names_base(dso), length) == 0 &&
           strncmp(name + length, "+0x", 3) == 0;
}

static const struct function *function_of(struct symbols *symbols, const char *dso,
                                          const struct debug_frame *frame) {
    const char *signature = frame->signature ?: frame->function;
    uint64_t key[] = {(uintptr_t)signature, (uintptr_t)dso, (uintptr_t)frame->declared_file,
                      frame->declared_line};
    uint32_t id = (uint32_t)map_add(&symbols->function_index, key, sizeof key, NULL);
    if (id == symbols->functions.count) {
        struct function function = {frame->function,
                                    dso,
                                    frame->declared_file,
                                    frame->declared_line,
                                    id,
                                    frame->function,
                                    signature,
                                    outlined_parent(symbols->names, frame->function),
                                    .unnamed = is_address(frame->function, dso),
                                    .owner = python_owner_of(dso ?: "")};
        array_push(&symbols->functions, memory_copy(&function, sizeof function));
        if (!frame->stands_in)
            tell_apart(symbols, symbols->functions.items[id]);
    }
    struct function *function = symbols->functions.items[id];
    if (frame->problem && !function->problem)
        warnings_add(symbols->warnings, "%s", function->problem = frame->problem);
    return function;
}

/* Numbers the calls that lie between the same lines, in the order of their addresses. */
static void number_call(struct symbols *symbols, struct place *place) {
    array_each (call, &symbols->lineless) {
        struct place *other = *call;
        if (other->function != place->function || other->line != place->line ||
            other->last_line != place->last_line)
            continue;
        other->number = (other->number ?: 1) + (other->address > place->address);
        place->number = (place->number ?: 1) + (other->address < place->address);
    }
    array_push(&symbols->lineless, place);
}

static const struct place *keep_place(struct symbols *symbols, struct place place) {
    uint32_t id = (uint32_t)map_add(&symbols->place_index, &place, sizeof place, NULL);
    if (id == symbols->places.count) {
        place.id = id;
        array_push(&symbols->places, memory_copy(&place, sizeof place));
        if (place.address)
            number_call(symbols, symbols->places.items[id]);
    }
    return symbols->places.items[id];
}

static const struct place *place_of(struct symbols *symbols, const char *dso,
                                    const struct debug_frame *frame) {
    return keep_place(symbols,
                      (struct place){function_of(symbols, dso, frame), frame->file, frame->line,
                                     .last_line = frame->last_line, .address = frame->address});
}

const struct place *symbols_between(struct symbols *symbols, const struct place *place,
                                    uint32_t line, uint32_t last_line) {
    return keep_place(symbols,
                      (struct place){place->function, place->file, line, .last_line = last_line});
}

const struct place *symbols_directive(struct symbols *symbols, const struct function *function) {
    if (!function->parent || !function->line)
        return keep_place(symbols,
                          (struct place){function, function->file, .line = function->line});
    return place_of(symbols, function->dso,
                    &(struct debug_frame){
                        function->parent, outlined_parent(symbols->names, function->signature),
                        function->file, function->file, .line = function->line, .stands_in = true});
}

static struct resolved look_up(struct symbols *symbols, struct object *object, uint64_t address) {
    struct debug_frame frames[DEBUG_INFO_DEPTH_MAX];
    struct resolved resolved = {symbols->chains.count, 1, .found = object != NULL};
    if (object)
        resolved.count = aggregate_names_frames(&symbols->stored, object->stored, address, frames);
    else
        frames[0] = (struct debug_frame){.function = names_intern(symbols->names, "[unknown]")};
    resolved.stored = resolved.count;
    if (object && !resolved.count) {
        if (!object->loaded)
            object_load(object, symbols->offers.items, symbols->offers.count, symbols->names);
        if (object->problem)
            warnings_add(symbols->warnings, "%s", object->problem);
        free(object->problem);
        object->problem = NULL;
        resolved.count = object_frames(object, address, symbols->names, frames);
        resolved.found = object->file.elf || object->debug.elf;
    }
    for (size_t i = 0; i < resolved.count; i++)
        array_push(&symbols->chains, place_of(symbols, object ? object->path : NULL, &frames[i]));
    return resolved;
}

static struct resolved *resolve(struct symbols *symbols, struct object *object, uint64_t address) {
    uint64_t key[] = {(uintptr_t)object, object ? address : 0};
    bool added;
    size_t index = map_add(&symbols->address_index, key, sizeof key, &added);
    if (added)
        array_push(&symbols->addresses, look_up(symbols, object, address));
    return &symbols->addresses.items[index];
}

const struct place *const *symbols_resolve(struct symbols *symbols, struct object *object,
                                           uint64_t address, size_t *count) {
    struct resolved resolved = *resolve(symbols, object, address);
    *count = resolved.count;
    return &symbols->chains.items[resolved.first];
}

/* An unnamed function is named by its start. */
bool symbols_is_stray(struct symbols *symbols, struct object *object, uint64_t address) {
    size_t count;
    const struct function *function =
        symbols_resolve(symbols, object, address, &count)[0]->function;
    return function->unnamed && strtoull(strrchr(function->name, '+'), NULL, 16) == address &&
           symbols_resolve(symbols, object, address + 1, &count)[0]->function != function;
}

struct path_search {
    struct symbols *symbols;
    const char *dso;
};

static void add_path(void *context, const struct debug_frame *frames, size_t count,
                     const char *callee, bool followed) {
    const struct path_search *search = context;
    const struct place **places = memory_zeroed(count, sizeof(const struct place *));
    for (size_t i = 0; i < count; i++)
        places[i] = place_of(search->symbols, search->dso, &frames[i]);
    array_push(&search->symbols->paths, {places, count, callee, followed});
}

const struct call_path *symbols_paths(struct symbols *symbols, struct object *object,
                                      uint64_t address, size_t *count) {
    struct resolved *resolved = resolve(symbols, object, address);
    if (object && !resolved->searched) {
        struct path_visitor visitor = {&(struct path_search){symbols, object->path}, add_path};
        resolved->first_path = symbols->paths.count;
        if (resolved->stored)
            aggregate_names_paths(&symbols->stored, object->stored, address, &visitor);
        else
            call_paths_find(object, address, &visitor);
        resolved->path_count = symbols->paths.count - resolved->first_path;
        resolved->searched = true;
    }
    *count = resolved->path_count;
    return *count ? &symbols->paths.items[resolved->first_path] : NULL;
}

bool symbols_found(struct symbols *symbols, struct object *object, uint64_t address) {
    return resolve(symbols, object, address)->found;
}

const struct place *symbols_named(struct symbols *symbols, const char *name, const char *dso,
                                  const char *file, uint32_t line) {
    return place_of(
        symbols, dso,
        &(struct debug_frame){.function = name, .declared_file = file, .file = file, .line = line});
}

const struct place *symbols_python(struct symbols *symbols, const char *name, const char *file,
                                   uint32_t first_line, uint32_t line) {
    const char *dso = names_intern(symbols->names, file);
    file = first_line ? dso : NULL;
    const struct place *place =
        place_of(symbols, dso,
                 &(struct debug_frame){.function = names_intern(symbols->names, name),
                                       .declared_file = file,
                                       .declared_line = first_line,
                                       .file = file,
                                       .line = line});
    symbols->functions.items[place->function->id]->is_python = true;
    return place;
}

void symbols_add_caller(struct symbols *symbols, const struct function *function,
                        const struct function *caller, uint64_t weight) {
    caller_array *callers = &symbols->functions.items[function->id]->callers;
    const struct function *key[] = {function, caller};
    bool added;
    size_t pair = map_add(&symbols->caller_index, key, sizeof key, &added);
    if (added) {
        array_push(&symbols->caller_slots, callers->count);
        array_push(callers, {caller, 0});
    }
    callers->items[symbols->caller_slots.items[pair]].weight += weight;
}

static int compare_callers(const void *left, const void *right) {
    const struct function_caller *a = left, *b = right;
    if (!a->function || !b->function)
        return ORDER(!a->function, !b->function);
    return ORDER(b->weight, a->weight) ?: function_compare(a->function, b->function);
}

caller_array function_callers(const struct function *function) {
    caller_array sorted = {0};
    array_each (caller, &function->callers)
        if (caller->function || function->callers.count > 1)
            array_push(&sorted, *caller);
    array_sort(&sorted, compare_callers);
    return sorted;
}

size_t symbols_function_count(const struct symbols *symbols) {
    return symbols->functions.count;
}

void symbols_free(struct symbols *symbols) {
    if (!symbols)
        return;
    array_each (object, &symbols->objects)
        object_free(*object);
    aggregate_names_free(&symbols->stored);
    array_each (namesakes, &symbols->namesakes)
        array_free(&namesakes->functions);
    array_each (path, &symbols->paths)
        free(path->places);
    array_each (function, &symbols->functions)
        array_free(&(*function)->callers);
    array_free(&symbols->caller_slots);
    map_free(&symbols->caller_index);
    array_free(&symbols->namesakes);
    array_free(&symbols->paths);
    array_free(&symbols->lineless);
    map_free(&symbols->namesake_index);
    array_free(&symbols->offers);
    array_free(&symbols->objects);
    array_free(&symbols->expected);
    array_free_pointers(&symbols->functions);
    array_free_pointers(&symbols->places);
    array_free(&symbols->addresses);
    array_free(&symbols->chains);
    map_free(&symbols->object_index);
    map_free(&symbols->function_index);
    map_free(&symbols->place_index);
    map_free(&symbols->address_index);
    free(symbols);
}

int function_compare(const struct function *a, const struct function *b) {
    return strcmp(a->name, b->name)
               ?: names_compare(a->dso, b->dso)
                  ?: names_compare(a->file, b->file) ?: ORDER(a->line, b->line);
}

int place_compare(const struct place *a, const struct place *b) {
    int order = function_compare(a->function, b->function) ?: names_compare(a->file, b->file);
    order = order ?: ORDER(a->line, b->line) ?: ORDER(a->last_line, b->last_line);
    return order ?: ORDER(a->address, b->address);
}
