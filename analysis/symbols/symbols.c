#include "analysis/symbols/symbols.h"

#include "analysis/parallel/pool.h"
#include "analysis/symbols/object.h"
#include "analysis/symbols/stored.h"
#include "common/order.h"

struct resolved {
    size_t first, count; /* in `chains` */
    bool found;
};

struct symbols {
    struct names *names;
    struct warnings *warnings;
    ARRAY(const char *) offers;
    struct stored stored;
    struct map object_index, function_index, place_index, address_index;
    ARRAY(struct object *) objects, expected;
    ARRAY(struct function *) functions;
    ARRAY(struct place *) places;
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

void symbols_check_offers(struct symbols *symbols) {
    array_each (offer, &symbols->offers) {
        struct elf_file file = {0};
        for (size_t i = 0; !file.elf && i < symbols->objects.count; i++)
            elf_file_open(&file, *offer, &symbols->objects.items[i]->record);
        if (!file.elf && symbols->objects.count)
            warnings_add(symbols->warnings,
                         "%s is not the program that ran, nor one of its libraries (it may have "
                         "been rebuilt), and is not used",
                         *offer);
        elf_file_close(&file);
    }
}

void symbols_use_aggregate(struct symbols *symbols, const char *path) {
    stored_load(&symbols->stored, names_intern(symbols->names, path), symbols->names,
                symbols->warnings);
}

/* An offered file may have debug information that the aggregate's maker lacked. */
static size_t find_stored(const struct symbols *symbols, const struct object *object) {
    size_t stored = stored_object(&symbols->stored, object->path, &object->record);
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
    size_t size;
    char *key = object_key(path, record, &size);
    bool added;
    size_t index = map_add(&symbols->object_index, key, size, &added);
    free(key);
    if (added) {
        struct object *object = object_new(path, record);
        object->stored = find_stored(symbols, object);
        array_push(&symbols->objects, object);
    }
    return symbols->objects.items[index];
}

void symbols_expect(struct symbols *symbols, struct object *object) {
    if (object->loaded || object->stored != MAP_MISSING)
        return;
    array_each (other, &symbols->expected)
        if (*other == object)
            return;
    array_push(&symbols->expected, object);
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

static const struct function *function_of(struct symbols *symbols, const char *dso,
                                          const struct debug_frame *frame) {
    struct function key = {frame->function, dso, frame->declared_file, frame->declared_line, 0};
    bool added;
    key.id = (uint32_t)map_add(&symbols->function_index, &key, sizeof key, &added);
    if (added)
        array_push(&symbols->functions, memcpy(memory_zeroed(1, sizeof key), &key, sizeof key));
    return symbols->functions.items[key.id];
}

static const struct place *place_of(struct symbols *symbols, const char *dso,
                                    const struct debug_frame *frame) {
    struct place key = {function_of(symbols, dso, frame), frame->file, frame->line, 0};
    bool added;
    key.id = (uint32_t)map_add(&symbols->place_index, &key, sizeof key, &added);
    if (added)
        array_push(&symbols->places, memcpy(memory_zeroed(1, sizeof key), &key, sizeof key));
    return symbols->places.items[key.id];
}

static struct resolved look_up(struct symbols *symbols, struct object *object, uint64_t address) {
    struct debug_frame frames[DEBUG_INFO_DEPTH_MAX];
    struct resolved resolved = {symbols->chains.count, 1, false};
    if (object)
        resolved.count = stored_frames(&symbols->stored, object->stored, address, frames);
    else
        frames[0] = (struct debug_frame){.function = names_intern(symbols->names, "[unknown]")};
    resolved.found = object;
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

static struct resolved resolve(struct symbols *symbols, struct object *object, uint64_t address) {
    uint64_t key[] = {(uintptr_t)object, object ? address : 0};
    bool added;
    size_t index = map_add(&symbols->address_index, key, sizeof key, &added);
    if (added)
        array_push(&symbols->addresses, look_up(symbols, object, address));
    return symbols->addresses.items[index];
}

const struct place *const *symbols_resolve(struct symbols *symbols, struct object *object,
                                           uint64_t address, size_t *count) {
    struct resolved resolved = resolve(symbols, object, address);
    *count = resolved.count;
    return &symbols->chains.items[resolved.first];
}

bool symbols_found(struct symbols *symbols, struct object *object, uint64_t address) {
    return resolve(symbols, object, address).found;
}

size_t symbols_function_count(const struct symbols *symbols) {
    return symbols->functions.count;
}

void symbols_free(struct symbols *symbols) {
    if (!symbols)
        return;
    array_each (object, &symbols->objects)
        object_free(*object);
    array_each (function, &symbols->functions)
        free(*function);
    array_each (place, &symbols->places)
        free(*place);
    stored_free(&symbols->stored);
    array_free(&symbols->offers);
    array_free(&symbols->objects);
    array_free(&symbols->expected);
    array_free(&symbols->functions);
    array_free(&symbols->places);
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
    return function_compare(a->function, b->function)
               ?: names_compare(a->file, b->file) ?: ORDER(a->line, b->line);
}
