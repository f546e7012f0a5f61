#include "analysis/symbols/object.h"

#include "analysis/symbols/demangle.h"
#include "analysis/symbols/eh_frame.h"
#include "analysis/symbols/outlined.h"
#include "common/text.h"

#include <errno.h>
#include <inttypes.h>

enum { ALIASES_SHOWN = 4 };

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
        object->info = debug_info_open(dwarf, path, names);
}

/* Static functions of one name differ by their files. A clone such as `f.cold` is always local, so
 * it counts as static only if `f` does. */
static bool is_static(struct object *object, const struct symbol *symbol) {
    if (!symbol->file || strncmp(symbol->name, "_Z", 2) == 0)
        return symbol->file && (strstr(symbol->name, "_ZL") || strstr(symbol->name, "_GLOBAL__N"));
    char *stem = memory_text(symbol->name, strcspn(symbol->name, "."));
    uint64_t start = symbol->name[strlen(stem)] ? symbol_table_start(&object->table, stem) : 0;
    const struct symbol *whole = start ? symbol_table_find(&object->table, start) : NULL;
    free(stem);
    return !whole || whole->file;
}

static void name_without_dwarf(struct object *object, const struct symbol *symbol, uint64_t address,
                               struct names *names, struct debug_frame *frame) {
    uint64_t start = address;
    if (!symbol && eh_frame_function_start(object->file.elf, address, &start)) {
        /* Hand-written code often has a symbol with no size. */
        symbol = symbol_table_find(&object->table, start);
        if (symbol && symbol->size)
            symbol = NULL;
    } else {
        start = address;
    }
    if (!symbol) {
        frame->function =
            names_take(names, memory_printf("%s+0x%" PRIx64, names_base(object->path), start));
        return;
    }
    struct demangled found = demangle(names, symbol->name);
    const char *signature = found.signature ?: found.name;
    if (symbol->plt) {
        found.name = names_take(names, memory_printf("%s@plt", found.name));
        signature = names_take(names, memory_printf("%s@plt", signature));
    } else if (!frame->declared_file && is_static(object, symbol)) {
        signature = names_take(names, memory_printf("%s [%s]", signature, symbol->file));
    }
    frame->function = found.name;
    frame->signature = signature;
}

/* Debug information names malloc as __libc_malloc, but its users know it by its exported alias. */
static bool is_plainer(const struct symbol *symbol, const char *name) {
    return symbol && *name == '_' && !symbol->local && *symbol->name != '_';
}

/* Whether a symbol looks like a library's alias for another: it is weak, has a version or starts
 * with an underscore. A mangled name also starts with an underscore, but is no alias. */
static bool is_second_name(const struct symbol *symbol) {
    static const char *const mangled[] = {"_Z", "_R", "_Q", NULL};
    return (symbol->weak || *symbol->name == '_' || strchr(symbol->name, '@')) &&
           !strstr(symbol->name, "_MOD_") && !names_start_with_any(symbol->name, mangled);
}

/* A linker may fold identical functions into one, and then nothing tells which of them was called.
 * Returns all their names, or NULL if there is only one. Their symbols follow the first. */
static const char *folded_name(struct object *object, const struct symbol *first,
                               struct names *names) {
    const struct symbol *end = first, *last = object->table.symbols.items;
    bool several = false;
    for (last += object->table.symbols.count;
         end < last && end->start == first->start && end->size == first->size; end++) {
        if (is_second_name(end))
            return NULL;
        several |= strcmp(end->name, first->name) != 0;
    }
    struct map seen = {0};
    struct text text = {0};
    for (const struct symbol *symbol = first; several && symbol < end; symbol++) {
        const char *name = outlined_name(names, demangle(names, symbol->name).name, 0);
        bool added;
        if (map_add(&seen, &name, sizeof name, &added) < ALIASES_SHOWN && added)
            text_add(&text, "%s%s", text.bytes.count ? " or " : "", name);
    }
    size_t count = map_count(&seen);
    if (count > ALIASES_SHOWN)
        text_add(&text, " or %zu more", count - ALIASES_SHOWN);
    const char *name = count > 1 ? names_intern(names, text.bytes.items) : NULL;
    array_free(&text.bytes);
    map_free(&seen);
    return name;
}

size_t object_frames(struct object *object, uint64_t address, struct names *names,
                     struct debug_frame frames[DEBUG_INFO_DEPTH_MAX]) {
    const struct symbol *symbol = symbol_table_find(&object->table, address);
    size_t count = debug_info_frames(object->info, address, symbol ? symbol->start : 0, frames);
    const char *own = frames[0].function;
    if (!own || is_plainer(symbol, own))
        name_without_dwarf(object, symbol, address, names, frames);
    const char *folded = symbol && symbol->size ? folded_name(object, symbol, names) : NULL;
    if (folded)
        frames[0].function = frames[0].signature = folded;
    for (size_t i = 1; i < count; i++) {
        if (!frames[i].function) {
            frames[i].function = names_intern(names, "[inlined]");
        } else if (frames[i].function == own && frames[0].function != own) {
            frames[i].function = frames[0].function;
            frames[i].signature = frames[0].signature;
        }
    }
    for (struct debug_frame *frame = frames; frame < frames + count; frame++) {
        frame->function = outlined_name(names, frame->function, frame->declared_line);
        frame->signature = outlined_name(names, frame->signature, frame->declared_line);
    }
    const char *cause = object->file.problem ?: object->debug.problem;
    if (cause)
        frames[0].problem = debug_info_problem(names, object->path, cause);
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
