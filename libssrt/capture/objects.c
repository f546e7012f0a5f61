#include "libssrt/sdk/objects.h"

#include "libssrt/sdk/arch/stubs.h"

#include <string.h>

enum { VERSION_HIDDEN = 0x8000 };

struct walk {
    bool (*visit)(const struct object *object, void *context);
    void *context;
    unsigned position;
};

static void read_dynamic(struct object *object, const ElfW(Dyn) * entry) {
    for (; entry->d_tag != DT_NULL; entry++) {
        /* The loader has already added the load bias, unless the dynamic section is read-only. */
        uintptr_t value = entry->d_un.d_ptr;
        const void *address = (void *)(object_holds(object, value) ? value : value + object->bias);
        switch (entry->d_tag) {
        case DT_SYMTAB:
            object->symbols = address;
            break;
        case DT_STRTAB:
            object->strings = address;
            break;
        case DT_GNU_HASH:
            object->gnu_hash = address;
            break;
        case DT_HASH:
            object->hash = address;
            break;
        case DT_VERSYM:
            object->versions = address;
            break;
        case DT_RELA:
        case DT_JMPREL:
            object->relocations[entry->d_tag == DT_JMPREL].first = address;
            break;
        case DT_RELASZ:
        case DT_PLTRELSZ:
            object->relocations[entry->d_tag == DT_PLTRELSZ].size = value;
            break;
        }
    }
}

static int visit_loaded(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    struct walk *walk = context;
    struct object object = {.path = info->dlpi_name,
                            .position = walk->position++,
                            .bias = info->dlpi_addr,
                            .start = UINTPTR_MAX};
    for (unsigned i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t start = object.bias + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_LOAD) {
            object.start = start < object.start ? start : object.start;
            object.end = end > object.end ? end : object.end;
        } else if (segment->p_type == PT_GNU_RELRO) {
            object.relro_start = start;
            object.relro_end = end;
        } else if (segment->p_type == PT_DYNAMIC) {
            object.dynamic = (const void *)start;
        }
    }
    if (object.dynamic)
        read_dynamic(&object, object.dynamic);
    return walk->visit(&object, walk->context);
}

bool objects_each(bool (*visit)(const struct object *object, void *context), void *context) {
    return dl_iterate_phdr(visit_loaded, &(struct walk){visit, context, 0});
}

static void *definition(const struct object *object, uint32_t index, const char *name) {
    const ElfW(Sym) *symbol = &object->symbols[index];
    if (symbol->st_shndx == SHN_UNDEF || strcmp(object->strings + symbol->st_name, name) != 0 ||
        (object->versions && object->versions[index] & VERSION_HIDDEN))
        return NULL;
    return (void *)(object->bias + symbol->st_value);
}

static void *by_gnu_hash(const struct object *object, const char *name) {
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    const uint32_t *header = object->gnu_hash;
    uint32_t bucket_count = header[0], first_hashed = header[1], filter_words = header[2];
    const uint32_t *buckets = (const uint32_t *)((const uintptr_t *)(header + 4) + filter_words);
    const uint32_t *chain = buckets + bucket_count;
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        uint32_t link = chain[index - first_hashed];
        void *found = (link | 1) == (hash | 1) ? definition(object, index, name) : NULL;
        if (found || link & 1)
            return found;
    }
    return NULL;
}

static void *by_old_hash(const struct object *object, const char *name) {
    uint32_t hash = 0;
    for (const char *at = name; *at; at++) {
        hash = (hash << 4) + (unsigned char)*at;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    uint32_t bucket_count = object->hash[0];
    const uint32_t *buckets = object->hash + 2, *chain = buckets + bucket_count;
    void *found = NULL;
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index && !found;
         index = chain[index])
        found = definition(object, index, name);
    return found;
}

void *object_symbol(const struct object *object, const char *name) {
    if (!object->symbols || !object->strings)
        return NULL;
    if (object->gnu_hash)
        return by_gnu_hash(object, name);
    return object->hash ? by_old_hash(object, name) : NULL;
}

const ElfW(Rela) *
    object_next_import(const struct object *object, size_t *cursor, const char **name) {
    const struct relocations *lists = object->relocations;
    size_t first = lists[0].first ? lists[0].size / sizeof *lists->first : 0;
    size_t count = first + (lists[1].first ? lists[1].size / sizeof *lists->first : 0);
    while (object->symbols && object->strings && *cursor < count) {
        size_t at = (*cursor)++;
        const ElfW(Rela) *import = at < first ? &lists[0].first[at] : &lists[1].first[at - first];
        if (arch_is_import(import)) {
            *name = object->strings + object->symbols[ELF64_R_SYM(import->r_info)].st_name;
            return import;
        }
    }
    return NULL;
}

struct search {
    const char *name;
    unsigned first;
    void *address;
    struct object owner;
};

static bool matches(const struct object *object, void *context) {
    struct search *search = context;
    search->owner = *object;
    if (object->position >= search->first)
        search->address = object_symbol(object, search->name);
    return search->address;
}

void *objects_find(const char *name, unsigned first, struct object *owner) {
    struct search search = {.name = name, .first = first};
    if (objects_each(matches, &search) && owner)
        *owner = search.owner;
    return search.address;
}

/* The kernel leaves the gap between the loader's own segments unmapped. With glibc 2.28 that gap is
 * 2 MB, and other objects come to lie in it. So the innermost object is the right one. */
static bool note_holder(const struct object *object, void *context) {
    struct search *search = context;
    if (object_holds(object, (uintptr_t)search->address) && object->start >= search->owner.start)
        search->owner = *object;
    return false;
}

bool objects_at(uintptr_t address, struct object *owner) {
    struct search search = {.address = (void *)address};
    objects_each(note_holder, &search);
    *owner = search.owner;
    return object_holds(owner, address);
}

static bool count_object(const struct object *object, void *count) {
    *(unsigned *)count = object->position + 1;
    return false;
}

unsigned objects_count(void) {
    unsigned count = 0;
    objects_each(count_object, &count);
    return count;
}

static int note_loads(struct dl_phdr_info *info, size_t size, void *loads) {
    (void)size;
    *(uint64_t *)loads = info->dlpi_adds;
    return 1;
}

uint64_t objects_loads(void) {
    uint64_t loads = 0;
    dl_iterate_phdr(note_loads, &loads);
    return loads;
}
