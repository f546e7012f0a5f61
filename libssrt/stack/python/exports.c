#include "libssrt/stack/python/exports.h"

#include "libssrt/stack/peek.h"

#include <link.h>
#include <string.h>

enum { DYNAMIC_BATCH = 16, DYNAMIC_MAX = 1024, CHAIN_MAX = 1024, NAME_SIZE = 32 };

/* The tables' entries come early in the section, so a batch that cannot be read is not missed. */
struct exports exports_of(uintptr_t bias, uintptr_t dynamic) {
    struct exports exports = {.bias = bias};
    ElfW(Dyn) batch[DYNAMIC_BATCH];
    for (size_t i = 0; i < DYNAMIC_MAX && !(exports.hash && exports.symbols && exports.names);
         i++) {
        const ElfW(Dyn) *entry = &batch[i % DYNAMIC_BATCH];
        if ((entry == batch && !peek(dynamic + i * sizeof *entry, batch, sizeof batch)) ||
            entry->d_tag == DT_NULL)
            break;
        /* The loader has added the load bias already, unless the section is read-only. */
        uintptr_t address = entry->d_un.d_ptr + (entry->d_un.d_ptr < bias ? bias : 0);
        if (entry->d_tag == DT_GNU_HASH)
            exports.hash = address;
        else if (entry->d_tag == DT_SYMTAB)
            exports.symbols = address;
        else if (entry->d_tag == DT_STRTAB)
            exports.names = address;
    }
    return exports;
}

static bool defines(const struct exports *exports, uint32_t index, const char *name,
                    ElfW(Sym) * symbol) {
    char found[NAME_SIZE];
    size_t size = strlen(name) + 1;
    return size <= sizeof found &&
           peek(exports->symbols + index * sizeof *symbol, symbol, sizeof *symbol) &&
           symbol->st_shndx != SHN_UNDEF && peek(exports->names + symbol->st_name, found, size) &&
           memcmp(found, name, size) == 0;
}

struct span exports_find(const struct exports *exports, const char *name) {
    struct {
        uint32_t buckets, first_symbol, filter_words, filter_shift;
    } table;
    uint32_t hash = 5381, index, link = 0;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (uint8_t)*at;
    if (!peek(exports->hash, &table, sizeof table) || !table.buckets)
        return (struct span){0};
    uintptr_t buckets = exports->hash + sizeof table + table.filter_words * sizeof(ElfW(Addr));
    uintptr_t chains = buckets + table.buckets * sizeof index;
    if (!peek(buckets + hash % table.buckets * sizeof index, &index, sizeof index) || !index)
        return (struct span){0};
    for (int i = 0; i < CHAIN_MAX && !(link & 1); i++, index++) {
        ElfW(Sym) symbol;
        if (!peek(chains + (index - table.first_symbol) * sizeof link, &link, sizeof link))
            break;
        if ((link | 1) == (hash | 1) && defines(exports, index, name, &symbol))
            return (struct span){exports->bias + symbol.st_value,
                                 exports->bias + symbol.st_value + symbol.st_size};
    }
    return (struct span){0};
}
