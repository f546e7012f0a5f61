#include "analysis/symbols/aggregate_names.h"

#include "analysis/symbols/object.h"
#include "format/reader.h"

struct loading {
    struct aggregate_names *stored;
    const char *path;
    struct names *names;
    struct warnings *warnings;
    /* From a record's type and id to the index of the text, object or place that it defined. */
    struct map ids;
    ARRAY(size_t) indices;
    ARRAY(const char *) texts;
};

static void define(struct loading *loading, enum format_record_type type, uint64_t id,
                   size_t index) {
    uint64_t key[] = {type, id};
    if (id && map_add(&loading->ids, key, sizeof key, NULL) == loading->indices.count)
        array_push(&loading->indices, index);
}

/* Returns MAP_MISSING for the id 0, and for an id whose record was lost to damage. */
static size_t index_of(const struct loading *loading, enum format_record_type type, uint64_t id) {
    uint64_t key[] = {type, id};
    size_t at = map_find(&loading->ids, key, sizeof key);
    return at == MAP_MISSING ? MAP_MISSING : loading->indices.items[at];
}

/* Returns false if the text was lost. The id 0 stands for NULL. */
static bool text_of(const struct loading *loading, uint64_t id, const char **text) {
    size_t index = index_of(loading, FORMAT_RECORD_NAME, id);
    *text = index == MAP_MISSING ? NULL : loading->texts.items[index];
    return *text || !id;
}

static void add_object(struct loading *loading, const struct format_named_object_record *named) {
    const char *path = names_intern_sized(loading->names, named->path.data, named->path.size);
    struct format_object_record record = {.build_id = named->build_id,
                                          .file_size = named->file_size,
                                          .modified_ns = named->modified_ns};
    define(loading, FORMAT_RECORD_NAMED_OBJECT, named->id,
           object_index(&loading->stored->objects, path, &record, true));
}

static void add_place(struct loading *loading, const struct format_place_record *record) {
    struct aggregate_names *stored = loading->stored;
    struct stored_place place = {{.declared_line = (uint32_t)record->declared_line,
                                  .line = (uint32_t)record->line,
                                  .last_line = (uint32_t)record->last_line,
                                  .address = record->address},
                                 .depth = 1,
                                 .inlined_at =
                                     index_of(loading, FORMAT_RECORD_PLACE, record->inlined_at)};
    if (place.inlined_at != MAP_MISSING)
        place.depth += stored->places.items[place.inlined_at].depth;
    if ((record->inlined_at && place.depth == 1) || place.depth > DEBUG_INFO_DEPTH_MAX ||
        !record->function || !text_of(loading, record->function, &place.frame.function) ||
        !text_of(loading, record->declared_file, &place.frame.declared_file) ||
        !text_of(loading, record->signature, &place.frame.signature) ||
        !text_of(loading, record->problem, &place.frame.problem) ||
        !text_of(loading, record->file, &place.frame.file))
        return;
    define(loading, FORMAT_RECORD_PLACE, record->id, stored->places.count);
    array_push(&stored->places, place);
}

static void add_address(struct loading *loading, const struct format_address_record *record) {
    struct aggregate_names *stored = loading->stored;
    uint64_t key[] = {index_of(loading, FORMAT_RECORD_NAMED_OBJECT, record->object),
                      record->address};
    size_t place = index_of(loading, FORMAT_RECORD_PLACE, record->place);
    if (key[0] != MAP_MISSING && place != MAP_MISSING &&
        map_add(&stored->addresses, key, sizeof key, NULL) == stored->of_address.count)
        array_push(&stored->of_address, {.place = place});
}

static struct stored_address *find_address(const struct aggregate_names *stored, size_t object,
                                           uint64_t address) {
    uint64_t key[] = {object, address};
    size_t index = map_find(&stored->addresses, key, sizeof key);
    return index == MAP_MISSING ? NULL : &stored->of_address.items[index];
}

static void add_path(struct loading *loading, const struct format_call_path_record *record) {
    struct stored_address *address =
        find_address(loading->stored, index_of(loading, FORMAT_RECORD_NAMED_OBJECT, record->object),
                     record->address);
    struct stored_path path = {index_of(loading, FORMAT_RECORD_PLACE, record->place), NULL,
                               record->followed};
    if (address && path.place != MAP_MISSING && text_of(loading, record->callee, &path.callee))
        array_push(&address->paths, path);
}

static void on_record(void *context, const struct format_record *record) {
    struct loading *loading = context;
    const union format_fields *fields = &record->fields;
    if (record->type == FORMAT_RECORD_NAME) {
        define(loading, FORMAT_RECORD_NAME, fields->name.id, loading->texts.count);
        array_push(&loading->texts, names_intern_sized(loading->names, fields->name.text.data,
                                                       fields->name.text.size));
    } else if (record->type == FORMAT_RECORD_NAMED_OBJECT) {
        add_object(loading, &fields->named_object);
    } else if (record->type == FORMAT_RECORD_PLACE) {
        add_place(loading, &fields->place);
    } else if (record->type == FORMAT_RECORD_ADDRESS) {
        add_address(loading, &fields->address);
    } else if (record->type == FORMAT_RECORD_CALL_PATH) {
        add_path(loading, &fields->call_path);
    }
}

static void on_damage(void *context, const char *message) {
    const struct loading *loading = context;
    warnings_about(loading->warnings, (struct subject){-1, loading->path},
                   "names may be missing: %s", message);
}

void aggregate_names_load(struct aggregate_names *stored, const char *path, struct names *names,
                          struct warnings *warnings) {
    struct loading loading = {stored, path, names, .warnings = warnings};
    struct error error;
    struct format_reader *reader = format_open(path, NULL, &error);
    if (reader)
        format_read(reader,
                    &(struct format_visitor){&loading, .record = on_record, .damage = on_damage});
    else
        on_damage(&loading, error.text);
    format_close(reader);
    map_free(&loading.ids);
    array_free(&loading.indices);
    array_free(&loading.texts);
}

static size_t frames_of(const struct aggregate_names *stored, size_t at,
                        struct debug_frame *frames) {
    size_t count = stored->places.items[at].depth;
    for (size_t i = count; i--; at = stored->places.items[at].inlined_at)
        frames[i] = stored->places.items[at].frame;
    return count;
}

size_t aggregate_names_frames(const struct aggregate_names *stored, size_t object, uint64_t address,
                              struct debug_frame frames[DEBUG_INFO_DEPTH_MAX]) {
    const struct stored_address *found = find_address(stored, object, address);
    return found ? frames_of(stored, found->place, frames) : 0;
}

void aggregate_names_paths(const struct aggregate_names *stored, size_t object, uint64_t address,
                           const struct path_visitor *visitor) {
    struct debug_frame frames[DEBUG_INFO_DEPTH_MAX];
    array_each (path, &find_address(stored, object, address)->paths)
        visitor->visit(visitor->context, frames, frames_of(stored, path->place, frames),
                       path->callee, path->followed);
}

void aggregate_names_free(struct aggregate_names *stored) {
    map_free(&stored->objects);
    map_free(&stored->addresses);
    array_each (address, &stored->of_address)
        array_free(&address->paths);
    array_free(&stored->of_address);
    array_free(&stored->places);
}
