#include "analysis/symbols/stored.h"

#include "analysis/symbols/object.h"
#include "format/reader.h"

/* What one aggregate's ids stand for. After damage, an id may stand for nothing. */
struct ids {
    struct map index;
    ARRAY(size_t) values;
};

struct loading {
    struct stored *stored;
    const char *path;
    struct names *names;
    struct warnings *warnings;
    struct ids text_ids, object_ids, place_ids;
    ARRAY(const char *) texts;
};

static void define(struct ids *ids, uint64_t id, size_t value) {
    bool added = false;
    if (id)
        map_add(&ids->index, &id, sizeof id, &added);
    if (added)
        array_push(&ids->values, value);
}

static size_t value_of(const struct ids *ids, uint64_t id) {
    size_t index = map_find(&ids->index, &id, sizeof id);
    return index == MAP_MISSING ? MAP_MISSING : ids->values.items[index];
}

static void ids_free(struct ids *ids) {
    map_free(&ids->index);
    array_free(&ids->values);
}

/* False if the id was lost; 0 gives NULL. */
static bool text_of(const struct loading *loading, uint64_t id, const char **text) {
    size_t index = value_of(&loading->text_ids, id);
    *text = index == MAP_MISSING ? NULL : loading->texts.items[index];
    return *text || !id;
}

static void add_object(struct loading *loading, const struct format_named_object_record *named) {
    struct format_object_record record = {.build_id = named->build_id,
                                          .file_size = named->file_size,
                                          .modified_ns = named->modified_ns};
    size_t size;
    char *key = object_key(names_intern_sized(loading->names, named->path.data, named->path.size),
                           &record, &size);
    define(&loading->object_ids, named->id, map_add(&loading->stored->objects, key, size, NULL));
    free(key);
}

static void add_place(struct loading *loading, const struct format_place_record *record) {
    struct stored *stored = loading->stored;
    struct stored_place place = {
        {.declared_line = (uint32_t)record->declared_line, .line = (uint32_t)record->line},
        value_of(&loading->place_ids, record->inlined_at),
        1};
    if (place.inlined_at != MAP_MISSING)
        place.depth += stored->places.items[place.inlined_at].depth;
    if ((record->inlined_at && place.depth == 1) || place.depth > DEBUG_INFO_DEPTH_MAX ||
        !record->function || !text_of(loading, record->function, &place.frame.function) ||
        !text_of(loading, record->declared_file, &place.frame.declared_file) ||
        !text_of(loading, record->file, &place.frame.file))
        return;
    define(&loading->place_ids, record->id, stored->places.count);
    array_push(&stored->places, place);
}

static void add_address(struct loading *loading, const struct format_address_record *record) {
    uint64_t key[] = {value_of(&loading->object_ids, record->object), record->address};
    size_t place = value_of(&loading->place_ids, record->place);
    bool added = false;
    if (key[0] != MAP_MISSING && place != MAP_MISSING)
        map_add(&loading->stored->address_index, key, sizeof key, &added);
    if (added)
        array_push(&loading->stored->addresses, place);
}

static void on_record(void *context, const struct format_record *record) {
    struct loading *loading = context;
    const union format_fields *fields = &record->fields;
    if (record->type == FORMAT_RECORD_NAME) {
        define(&loading->text_ids, fields->name.id, loading->texts.count);
        array_push(&loading->texts, names_intern_sized(loading->names, fields->name.text.data,
                                                       fields->name.text.size));
    } else if (record->type == FORMAT_RECORD_NAMED_OBJECT) {
        add_object(loading, &fields->named_object);
    } else if (record->type == FORMAT_RECORD_PLACE) {
        add_place(loading, &fields->place);
    } else if (record->type == FORMAT_RECORD_ADDRESS) {
        add_address(loading, &fields->address);
    }
}

static void on_damage(void *context, const char *message) {
    const struct loading *loading = context;
    warnings_about(loading->warnings, (struct subject){-1, loading->path},
                   "names may be missing: %s", message);
}

void stored_load(struct stored *stored, const char *path, struct names *names,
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
    ids_free(&loading.text_ids);
    ids_free(&loading.object_ids);
    ids_free(&loading.place_ids);
    array_free(&loading.texts);
}

size_t stored_object(const struct stored *stored, const char *path,
                     const struct format_object_record *record) {
    size_t size;
    char *key = object_key(path, record, &size);
    size_t index = map_find(&stored->objects, key, size);
    free(key);
    return index;
}

size_t stored_frames(const struct stored *stored, size_t object, uint64_t address,
                     struct debug_frame frames[DEBUG_INFO_DEPTH_MAX]) {
    uint64_t key[] = {object, address};
    size_t index = map_find(&stored->address_index, key, sizeof key);
    if (index == MAP_MISSING)
        return 0;
    size_t at = stored->addresses.items[index], count = stored->places.items[at].depth;
    for (size_t i = count; i--; at = stored->places.items[at].inlined_at)
        frames[i] = stored->places.items[at].frame;
    return count;
}

void stored_free(struct stored *stored) {
    map_free(&stored->objects);
    map_free(&stored->address_index);
    array_free(&stored->addresses);
    array_free(&stored->places);
}
