#include "tools/ssaggregate/name_table.h"

#include "format/checksum.h"

/* A chunk ends after this many bytes, so that damage costs few names. */
enum { LOG_BYTES = 64 << 10, NAME_BYTES_MAX = 1 << 24 };

void name_table_finish(struct name_table *table) {
    size_t used = table->records.count;
    if (!used)
        return;
    struct format_chunk chunk = {.magic = FORMAT_CHUNK_MAGIC,
                                 .size = (uint32_t)aggregate_align(sizeof chunk + used),
                                 .kind = FORMAT_CHUNK_LOG,
                                 .used = (uint32_t)used,
                                 .seal = (uint64_t)used << 32 |
                                         format_crc32(0, table->records.items, used)};
    chunk.checksum = format_chunk_checksum(&chunk);
    uint8_t *bytes = array_extend(&table->chunks, chunk.size);
    memcpy(bytes, &chunk, sizeof chunk);
    memcpy(bytes + sizeof chunk, table->records.items, used);
    table->records.count = 0;
}

static void put(struct name_table *table, enum format_record_type type, const void *fields) {
    size_t size = format_record_size(type, fields);
    if (table->records.count + size > LOG_BYTES)
        name_table_finish(table);
    format_record_encode(array_extend(&table->records, size), type, fields);
}

/* Texts are interned, so their addresses tell them apart. */
static uint64_t name_id(struct name_table *table, const char *text) {
    if (!text)
        return 0;
    bool added;
    uint64_t id = map_add(&table->names, &text, sizeof text, &added) + 1;
    if (added)
        put(table, FORMAT_RECORD_NAME,
            &(struct format_name_record){id, {text, strnlen(text, NAME_BYTES_MAX)}});
    return id;
}

static uint64_t object_id(struct name_table *table, const struct object *object,
                          const struct format_object_record *record) {
    uintptr_t key = (uintptr_t)object;
    bool added;
    uint64_t id = map_add(&table->objects, &key, sizeof key, &added) + 1;
    if (added)
        put(table, FORMAT_RECORD_NAMED_OBJECT,
            &(struct format_named_object_record){id, record->path, record->build_id,
                                                 record->file_size, record->modified_ns});
    return id;
}

static uint64_t place_id(struct name_table *table, const struct place *place, uint64_t inlined_at) {
    uint64_t key[] = {place->id, inlined_at};
    bool added;
    uint64_t id = map_add(&table->places, key, sizeof key, &added) + 1;
    struct format_place_record record = {.id = id,
                                         .inlined_at = inlined_at,
                                         .declared_line = place->function->line,
                                         .line = place->line,
                                         .last_line = place->last_line,
                                         .address = place->address};
    if (added) {
        record.function = name_id(table, place->function->short_name);
        record.signature = name_id(table, place->function->signature);
        record.problem = name_id(table, place->function->problem);
        record.declared_file = name_id(table, place->function->file);
        record.file = name_id(table, place->file);
        put(table, FORMAT_RECORD_PLACE, &record);
    }
    return id;
}

static uint64_t chain_id(struct name_table *table, const struct place *const *places,
                         size_t count) {
    uint64_t id = 0;
    for (size_t i = 0; i < count; i++)
        id = place_id(table, places[i], id);
    return id;
}

/* An object that is missing on this machine gets no names, so that prof can later take them from a
 * copy of the object. */
static void add_address(struct name_table *table, struct object *object,
                        const struct format_object_record *record, uint64_t address) {
    uint64_t key[] = {(uintptr_t)object, address};
    bool added;
    map_add(&table->addresses, key, sizeof key, &added);
    if (!added || !symbols_found(table->symbols, object, address))
        return;
    struct format_address_record named = {object_id(table, object, record), address, 0};
    size_t count;
    const struct place *const *places = symbols_resolve(table->symbols, object, address, &count);
    named.place = chain_id(table, places, count);
    put(table, FORMAT_RECORD_ADDRESS, &named);
    const struct call_path *paths = symbols_paths(table->symbols, object, address, &count);
    for (size_t i = 0; i < count; i++)
        put(table, FORMAT_RECORD_CALL_PATH,
            &(struct format_call_path_record){named.object, address,
                                              chain_id(table, paths[i].places, paths[i].count),
                                              name_id(table, paths[i].callee), paths[i].followed});
}

void name_table_add(struct name_table *table, const struct file_data *data) {
    ARRAY(struct object *) objects = {0};
    array_extend(&objects, data->objects.count);
    for (size_t i = 0; i < objects.count; i++)
        objects.items[i] = symbols_object(table->symbols, &data->objects.items[i]);
    array_each (frame, &data->frames) {
        const struct format_object_record *record = file_data_object(data, frame->object);
        if (!record || record->image.size)
            continue;
        struct object *object = objects.items[record - data->objects.items];
        add_address(table, object, record, frame->address);
        /* symbols_is_stray() needs the next address. */
        size_t count;
        if (frame->entry &&
            symbols_resolve(table->symbols, object, frame->address, &count)[0]->function->unnamed)
            add_address(table, object, record, frame->address + 1);
    }
    array_free(&objects);
}

void name_table_free(struct name_table *table) {
    array_free(&table->chunks);
    array_free(&table->records);
    map_free(&table->names);
    map_free(&table->objects);
    map_free(&table->places);
    map_free(&table->addresses);
}
