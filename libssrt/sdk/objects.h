/* Reads the dynamic symbols of the loaded objects. Unlike dlsym, it sees objects that were opened
 * with RTLD_LOCAL, and does not change dlerror(). Not for signal handlers. A module that uses it
 * compiles capture/objects.c in. */
#ifndef LIBSSRT_SDK_OBJECTS_H
#define LIBSSRT_SDK_OBJECTS_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct relocations {
    const ElfW(Rela) * first;
    size_t size; /* in bytes */
};

/* A loaded object. Its pointers belong to the loader, and are valid while the object stays
 * loaded. */
struct object {
    const char *path;
    unsigned position; /* in the load order; the program is 0 */
    uintptr_t bias, start, end;
    uintptr_t relro_start, relro_end;
    const ElfW(Dyn) * dynamic;
    const ElfW(Sym) * symbols;
    const char *strings;
    const uint32_t *gnu_hash, *hash;
    const ElfW(Half) * versions;
    struct relocations relocations[2];
};

/* Calls `visit` for each object in load order until it returns true. Returns false if it never
 * did. */
bool objects_each(bool (*visit)(const struct object *object, void *context), void *context);

/* Returns the address of the object's own definition of `name`, in its default version, or NULL. */
void *object_symbol(const struct object *object, const char *name);

/* Returns the first definition of `name` in the objects from position `first` on, or NULL. `owner`
 * receives that object, unless it is NULL. */
void *objects_find(const char *name, unsigned first, struct object *owner);

/* Returns the relocation of the object's next imported function, and sets its name; or returns NULL
 * at the end. `*cursor` starts as 0. */
const ElfW(Rela) *
    object_next_import(const struct object *object, size_t *cursor, const char **name);

bool objects_at(uintptr_t address, struct object *owner);
unsigned objects_count(void);

/* Returns how many objects have been loaded so far, including those since unloaded. */
uint64_t objects_loads(void);

static inline bool object_holds(const struct object *object, uintptr_t address) {
    return address >= object->start && address < object->end;
}

#endif
