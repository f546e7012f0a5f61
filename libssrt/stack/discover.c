#include "libssrt/stack/discover.h"

#include "libssrt/sdk/id_table.h"
#include "libssrt/stack/loader.h"
#include "libssrt/stack/maps.h"
#include "libssrt/stack/peek.h"
#include "libssrt/stack/python/interpreter.h"

#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

/* An address in no known object normally causes a search only if the loader's list has changed. But
 * objects from dlmopen are not on that list, so the search is also repeated after a pause of this
 * many times its last duration. */
enum { SEARCH_PAUSE_FACTOR = 200 };

/* The scopes of `ids`. */
enum { BY_IDENTITY, UNLOADED };

static struct id_table ids;
static uint32_t last_id;
static uintptr_t vdso_header;
static struct object_info info;
static uint64_t next_search_ns, unloads_at_search;

void discover_start(void) {
    vdso_header = getauxval(AT_SYSINFO_EHDR);
    loader_start();
    interpreter_start();
}

void discover_after_fork(void) {
    ids = (struct id_table){0};
    last_id = 0;
    next_search_ns = 0;
    interpreter_after_fork();
}

static uint64_t hash_more(uint64_t hash, const void *data, size_t size) {
    for (const uint8_t *byte = data; size--; byte++)
        hash = (hash ^ *byte) * 0x100000001b3u + 1;
    return hash;
}

static uint64_t hash_file_of(struct span mapping) {
    static char name[PATH_MAX];
    return hash_more(0, name, maps_file_of(mapping, name));
}

static bool find_vdso(uintptr_t address) {
    enum { VDSO_MAX = 1 << 20 };
    if (address - vdso_header >= VDSO_MAX || !image_read(vdso_header, &info.image) ||
        !span_holds(info.image.code, address))
        return false;
    memcpy(info.path, "[vdso]", sizeof "[vdso]");
    info.mapping = (struct span){0, 0};
    return true;
}

static bool search(uintptr_t address, uint64_t unloads) {
    uint64_t start = ssrt_monotonic_ns();
    if (start < next_search_ns && unloads_at_search == unloads && !maps_had_code_at(address) &&
        loader_end_unchanged())
        return false;
    /* Try the loader's list first, since the kernel takes a millisecond to list a large program's
     * mappings. */
    if (loader_find(address, &info) && maps_name(&info))
        return true;
    unloads_at_search = unloads;
    loader_note_end();
    bool found = maps_find(address, &info);
    if (!found && loader_find(address, &info)) {
        loader_name(&info);
        found = true;
    }
    uint64_t end = ssrt_monotonic_ns();
    /* Without /proc the search says nothing about other addresses, so there must be no pause after
     * it. */
    bool complete = !found || maps_had_code_at(address);
    next_search_ns = complete ? end + (end - start) * SEARCH_PAUSE_FACTOR : 0;
    return found;
}

/* Returns the id of the object in `info`, and records the object if it is new. An object that is
 * loaded again keeps its id even at another address, because frames hold addresses relative to the
 * ELF file. */
static uint32_t id_of_found_object(void) {
    const struct image *image = &info.image;
    struct format_object_record record = {
        .path = format_text_of(info.path),
        .build_id = {(const char *)image->build_id, image->build_id_size},
        .bias = image->bias,
        .start = image->whole.start,
        .end = image->whole.end,
        .ticks = ssrt_ticks_since_start(ssrt_ticks()),
    };
    struct stat file = {0};
    if (image->whole.start == vdso_header) {
        if (ssrt_readable(vdso_header + image->file_size - 1))
            record.image = (struct format_text){(const char *)vdso_header, image->file_size};
    } else if (!image->build_id_size && !info.deleted &&
               sys(newfstatat, AT_FDCWD, info.path, &file, 0) == 0) {
        record.file_size = (uint64_t)file.st_size;
        record.modified_ns =
            (uint64_t)file.st_mtim.tv_sec * 1000000000u + (uint64_t)file.st_mtim.tv_nsec;
    }

    const uint64_t version[] = {record.file_size, record.modified_ns, image->signature};
    uint64_t identity = hash_more(0, record.path.data, record.path.size + 1);
    identity = hash_more(identity, record.build_id.data, record.build_id.size);
    identity = hash_more(identity, version, sizeof version);
    uint32_t id = id_table_find(&ids, BY_IDENTITY, identity);
    if (id || last_id == FRAME_OBJECT_MAX)
        return id;
    record.id = ++last_id;
    ssrt_record_for_process(FORMAT_RECORD_OBJECT, &record);
    id_table_add(&ids, BY_IDENTITY, identity, last_id);
    return last_id;
}

static bool is_runtime(const char *path) {
    return strstr(path, "/libssrt.so.") || strstr(path, "/libss.so.0") ||
           strstr(path, "/ssrt/ssrt_");
}

bool discover_object(uintptr_t address, uint64_t unloads, struct object *object) {
    bool vdso = find_vdso(address);
    if (!vdso && !search(address, unloads))
        return false;
    object->id = id_of_found_object();
    object->image = info.image;
    object->runtime = is_runtime(info.path);
    object->permanent = vdso || object->runtime || loader_is_permanent(&info.image);
    object->unwatched = strstr(info.path, "/gconv/");
    object->mapping = info.mapping;
    object->file_hash = object->permanent ? 0 : hash_file_of(info.mapping);
    if (object->id && !vdso && !object->runtime)
        interpreter_notice(&info.image, info.path, object->id);
    return object->id != 0;
}

bool discover_confirm(const struct object *object) {
    return peek_equals(object->image.signature_address, object->image.signature) &&
           hash_file_of(object->mapping) == object->file_hash;
}

void discover_unloaded(const struct object *object) {
    if (id_table_find(&ids, UNLOADED, object->id))
        return;
    id_table_add(&ids, UNLOADED, object->id, object->id);
    struct format_unload_record record = {object->id, ssrt_ticks_since_start(ssrt_ticks())};
    ssrt_record_for_process(FORMAT_RECORD_UNLOAD, &record);
}
