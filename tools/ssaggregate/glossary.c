#include "tools/ssaggregate/glossary.h"

#include "format/checksum.h"

/* A log ends after this many bytes, so that damage costs few names. */
enum { LOG_BYTES = 64 << 10, NAME_BYTES_MAX = 1 << 24 };

void glossary_finish(struct glossary *glossary) {
    size_t used = glossary->records.count;
    if (!used)
        return;
    struct format_chunk chunk = {.magic = FORMAT_CHUNK_MAGIC,
                                 .size = (uint32_t)glossary_align(sizeof chunk + used),
                                 .kind = FORMAT_CHUNK_LOG,
                                 .used = (uint32_t)used,
                                 .seal = (uint64_t)used << 32 |
                                         format_crc32(0, glossary->records.items, used)};
    chunk.checksum = format_chunk_checksum(&chunk);
    uint8_t *bytes = array_extend(&glossary->chunks, chunk.size);
    memcpy(bytes, &chunk, sizeof chunk);
    memcpy(bytes + sizeof chunk, glossary->records.items, used);
    glossary->records.count = 0;
}

static void put(struct glossary *glossary, enum format_record_type type, const void *fields) {
    size_t size = format_record_size(type, fields);
    if (glossary->records.count + size > LOG_BYTES)
        glossary_finish(glossary);
    format_record_encode(array_extend(&glossary->records, size), type, fields);
}

/* Texts are interned, so their addresses tell them apart. */
static uint64_t name_id(struct glossary *glossary, const char *text) {
    if (!text)
        return 0;
    bool added;
    uint64_t id = map_add(&glossary->names, &text, sizeof text, &added) + 1;
    if (added)
        put(glossary, FORMAT_RECORD_NAME,
            &(struct format_name_record){id, {text, strnlen(text, NAME_BYTES_MAX)}});
    return id;
}

static uint64_t object_id(struct glossary *glossary, const struct object *object,
                          const struct format_object_record *record) {
    uintptr_t key = (uintptr_t)object;
    bool added;
    uint64_t id = map_add(&glossary->objects, &key, sizeof key, &added) + 1;
    if (added)
        put(glossary, FORMAT_RECORD_NAMED_OBJECT,
            &(struct format_named_object_record){id, record->path, record->build_id,
                                                 record->file_size, record->modified_ns});
    return id;
}

static uint64_t place_id(struct glossary *glossary, const struct place *place,
                         uint64_t inlined_at) {
    uint64_t key[] = {place->id, inlined_at};
    bool added;
    struct format_place_record record = {.id = map_add(&glossary->places, key, sizeof key, &added) +
                                               1,
                                         .inlined_at = inlined_at,
                                         .declared_line = place->function->line,
                                         .line = place->line};
    if (added) {
        record.function = name_id(glossary, place->function->name);
        record.declared_file = name_id(glossary, place->function->file);
        record.file = name_id(glossary, place->file);
        put(glossary, FORMAT_RECORD_PLACE, &record);
    }
    return record.id;
}

/* An object that is missing here gets no names, so that prof can still be given a copy. */
static void add_address(struct glossary *glossary, struct object *object,
                        const struct format_object_record *record, uint64_t address) {
    uint64_t key[] = {(uintptr_t)object, address};
    bool added;
    map_add(&glossary->addresses, key, sizeof key, &added);
    if (!added || !symbols_found(glossary->symbols, object, address))
        return;
    struct format_address_record named = {object_id(glossary, object, record), address, 0};
    size_t count;
    const struct place *const *places = symbols_resolve(glossary->symbols, object, address, &count);
    for (size_t i = 0; i < count; i++)
        named.place = place_id(glossary, places[i], named.place);
    put(glossary, FORMAT_RECORD_ADDRESS, &named);
}

void glossary_add(struct glossary *glossary, const struct file_data *data) {
    ARRAY(struct object *) objects = {0};
    array_extend(&objects, data->objects.count);
    for (size_t i = 0; i < objects.count; i++)
        objects.items[i] = symbols_object(glossary->symbols, &data->objects.items[i]);
    array_each (frame, &data->frames) {
        const struct format_object_record *record = file_data_object(data, frame->object);
        if (record && !record->image.size)
            add_address(glossary, objects.items[record - data->objects.items], record,
                        frame->address);
    }
    array_free(&objects);
}

void glossary_free(struct glossary *glossary) {
    array_free(&glossary->chunks);
    array_free(&glossary->records);
    map_free(&glossary->names);
    map_free(&glossary->objects);
    map_free(&glossary->places);
    map_free(&glossary->addresses);
}
