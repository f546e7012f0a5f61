#include "libssrt/stack/loader.h"

#include "libssrt/stack/peek.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

#pragma weak _r_debug /* see libc.c */

/* A build for an older glibc may run on a newer one. libc.c supplies the function where glibc does
 * not. */
#if !__GLIBC_PREREQ(2, 35)
struct dl_find_object {
    unsigned long long dlfo_flags;
    void *dlfo_map_start, *dlfo_map_end;
    struct link_map *dlfo_link_map;
    unsigned long long rest[8];
};
int _dl_find_object(void *address, struct dl_find_object *result);
#endif

/* Limits a pass over the list, which could otherwise loop if another thread changed the list
 * meanwhile. */
enum { LINKS_MAX = 1 << 14 };

static struct link_map *program, *last_permanent;
static uintptr_t program_header;
static char program_name[PATH_MAX], first_folder[PATH_MAX];
static const char *found_name;
static struct link_map *noted_end, noted_content;

bool loader_program_needs_libraries(void) {
    for (const ElfW(Dyn) *entry = _r_debug.r_map->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED)
            return true;
    return false;
}

void loader_start(void) {
    void *handle = dlopen(NULL, RTLD_LAZY);
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &program) != 0)
        return;
    /* The objects up to the loader's own entry came with the program. An earlier constructor may
     * already have called dlopen, but those objects come later in the list. */
    last_permanent = program;
    uintptr_t loader_bias = getauxval(AT_BASE);
    for (struct link_map *link = program; link && loader_bias; link = link->l_next)
        if (link->l_addr == loader_bias) {
            last_permanent = link;
            break;
        }
    program_header = peek_page_of(getauxval(AT_PHDR));
    const char *name = (const char *)getauxval(AT_EXECFN);
    if (name)
        memcpy(program_name, name, strnlen(name, PATH_MAX - 1));
    sys(getcwd, first_folder, sizeof first_folder);
}

bool loader_is_permanent(const struct image *image) {
    for (const struct link_map *link = last_permanent; link; link = link->l_prev)
        if ((uintptr_t)link->l_ld == image->dynamic)
            return true;
    return false;
}

void loader_name(struct object_info *info) {
    const char *name = found_name;
    info->mapping = (struct span){0, 0};
    info->deleted = false;
    char *path = info->path, first = '\0';
    size_t length = 0;
    if (peek((uintptr_t)name, &first, 1) && first != '/') {
        if (loader_is_permanent(&info->image) || sys(getcwd, path, PATH_MAX) < 0)
            memcpy(path, first_folder, PATH_MAX);
        length = strnlen(path, PATH_MAX - 2);
        path[length++] = '/';
    }
    while (length < PATH_MAX - 1 && peek((uintptr_t)name++, &path[length], 1) && path[length])
        length++;
    path[length] = '\0';
}

/* Returns the object's entry in the loader's index of addresses, which is made for unwinders and
 * needs no lock. An object is missing there while it is being loaded, and before glibc 2.35. */
static const struct link_map *find_in_index(uintptr_t address, uintptr_t *header) {
    *header = 0;
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return NULL;
    *header = (uintptr_t)found.dlfo_map_start;
    return found.dlfo_link_map;
}

bool loader_still_has(const struct image *image) {
    uintptr_t header;
    return find_in_index(image->code.start, &header) && header == image->whole.start;
}

static bool read_image_at(uintptr_t header, uintptr_t address, struct object_info *info) {
    return image_read(header, &info->image) && span_holds(info->image.code, address);
}

/* Only the object whose header is nearest below the address can contain it. Each entry that can be
 * unloaded costs system calls. */
static bool find_in_list(uintptr_t address, struct object_info *info) {
    uintptr_t header = program_header <= address ? program_header : 0;
    found_name = program_name;
    struct link_map link = {.l_next = program};
    bool permanent = program;
    for (int i = 0; i < LINKS_MAX && link.l_next; i++) {
        const struct link_map *next = link.l_next;
        if (permanent)
            link = *next;
        else if (!peek((uintptr_t)next, &link, sizeof link))
            break;
        permanent &= next != last_permanent;
        if (link.l_addr > header && link.l_addr <= address) {
            header = link.l_addr;
            found_name = link.l_name;
        }
    }
    return read_image_at(header, address, info);
}

bool loader_find(uintptr_t address, struct object_info *info) {
    uintptr_t header;
    const struct link_map *link = find_in_index(address, &header);
    if (link && link != program && peek((uintptr_t)&link->l_name, &found_name, sizeof found_name) &&
        read_image_at(header, address, info))
        return true;
    return find_in_list(address, info);
}

void loader_note_end(void) {
    noted_content.l_next = last_permanent;
    for (int i = 0; i < LINKS_MAX && noted_content.l_next; i++) {
        noted_end = noted_content.l_next;
        if (!peek((uintptr_t)noted_end, &noted_content, sizeof noted_content))
            return;
    }
}

bool loader_end_unchanged(void) {
    struct link_map now;
    return peek((uintptr_t)noted_end, &now, sizeof now) && !now.l_next &&
           !memcmp(&now, &noted_content, sizeof now);
}
