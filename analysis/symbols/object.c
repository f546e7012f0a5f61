#include "analysis/symbols/object.h"

#include "analysis/symbols/demangle.h"
#include "analysis/symbols/eh_frame.h"

#include <errno.h>
#include <inttypes.h>

/* Size and date count only without a build id, because copies on different hosts differ in date. */
size_t object_index(struct map *map, const char *path, const struct format_object_record *record,
                    bool add) {
    struct format_text content = record->build_id.size ? record->build_id : record->image;
    uint64_t head[] = {(uintptr_t)path, content.size ? 0 : record->file_size,
                       content.size ? 0 : record->modified_ns};
    size_t size = sizeof head + content.size;
    char *key = memcpy(memory_zeroed(size, 1), head, sizeof head);
    if (content.size)
        memcpy(key + sizeof head, content.data, content.size);
    size_t index = add ? map_add(map, key, size, NULL) : map_find(map, key, size);
    free(key);
    return index;
}

struct object *object_new(const char *path, const struct format_object_record *record) {
    struct object *object = memory_zeroed(1, sizeof *object);
    object->path = path;
    object->record = *record;
    object->record.path = format_text_of(path);
    object->record.build_id.data = memory_text(record->build_id.data, record->build_id.size);
    object->record.image.data = memory_text(record->image.data, record->image.size);
    return object;
}

void object_load(struct object *object, const char *const *offers, size_t offer_count,
                 struct names *names) {
    const struct format_object_record *record = &object->record;
    const char *path = object->path;
    enum elf_match match = ELF_DIFFERS;
    object->loaded = true;
    if (record->image.size) {
        elf_file_open_image(&object->file, (char *)record->image.data, record->image.size);
        match = ELF_MATCHES;
    }
    for (size_t i = 0; match != ELF_MATCHES && i <= offer_count; i++) {
        path = i < offer_count ? offers[i] : object->path;
        match = elf_file_open(&object->file, path, record);
    }
    int cause = errno;
    if (!object->file.dwarf)
        elf_file_open_debug(&object->debug, &object->file, path, record);

    if (match == ELF_DIFFERS && !object->debug.elf)
        object->problem = memory_printf(
            "%s was rebuilt or replaced since the run, so its code is shown as addresses; "
            "name a copy of the one that ran before the experiment files, or run again",
            path);
    if (match == ELF_UNREADABLE && !object->debug.elf)
        object->problem = memory_printf(
            "%s cannot be read (%s), so its code is shown as addresses; if it was moved "
            "and not deleted, name it before the experiment files",
            path, strerror(cause));

    symbol_table_load(&object->table, object->file.elf, object->debug.elf);
    Dwarf *dwarf = object->file.dwarf ?: object->debug.dwarf;
    if (dwarf)
        object->info = debug_info_open(dwarf, names);
}

static const char *name_without_dwarf(struct object *object, uint64_t address,
                                      struct names *names) {
    const struct symbol *symbol = symbol_table_find(&object->table, address);
    uint64_t start = address;
    if (!symbol && eh_frame_function_start(object->file.elf, address, &start)) {
        /* Hand-written code often has a symbol with no size. */
        symbol = symbol_table_find(&object->table, start);
        if (symbol && symbol->size)
            symbol = NULL;
    } else {
        start = address;
    }
    if (!symbol)
        return names_take(names, memory_printf("%s+0x%" PRIx64, names_base(object->path), start));
    const char *plain = names_take(names, demangle(symbol->name));
    return symbol->plt ? names_take(names, memory_printf("%s@plt", plain)) : plain;
}

/* Debug information names malloc as __libc_malloc, but its users know it by its exported alias. */
static bool has_plainer_symbol(struct object *object, uint64_t address, const char *name) {
    const struct symbol *symbol = *name == '_' ? symbol_table_find(&object->table, address) : NULL;
    return symbol && !symbol->local && *symbol->name != '_';
}

size_t object_frames(struct object *object, uint64_t address, struct names *names,
                     struct debug_frame frames[DEBUG_INFO_DEPTH_MAX]) {
    size_t count = object->info ? debug_info_frames(object->info, address, frames) : 0;
    if (!count)
        frames[count++] = (struct debug_frame){0};
    const char *own = frames[0].function;
    if (!own || has_plainer_symbol(object, address, own))
        frames[0].function = name_without_dwarf(object, address, names);
    for (size_t i = 1; i < count; i++)
        if (!frames[i].function)
            frames[i].function = names_intern(names, "[inlined]");
        else if (frames[i].function == own)
            frames[i].function = frames[0].function;
    return count;
}

void object_free(struct object *object) {
    debug_info_close(object->info);
    symbol_table_free(&object->table);
    elf_file_close(&object->debug);
    elf_file_close(&object->file);
    free((char *)object->record.build_id.data);
    free((char *)object->record.image.data);
    free(object->problem);
    free(object);
}
