/* Finds an object's functions by address, in its ELF symbol tables and its PLT. A zeroed table is
 * empty. The names point into the ELF files, which must stay open. */
#ifndef ANALYSIS_SYMBOLS_SYMBOL_TABLE_H
#define ANALYSIS_SYMBOLS_SYMBOL_TABLE_H

#include "analysis/symbols/spans.h"
#include "common/map.h"

#include <gelf.h>
#include <stdbool.h>

struct symbol {
    const char *name; /* mangled */
    const char *file; /* the source file of a local symbol, or NULL */
    uint64_t start, size;
    bool local, weak, plt;
};

struct symbol_table {
    ARRAY(struct symbol) symbols;
    span_array spans;
    struct map name_index; /* this and `starts` are filled when a name is first looked up */
    ARRAY(uint64_t) starts;
};

/* Either file may be NULL. */
void symbol_table_load(struct symbol_table *table, Elf *object, Elf *debug);

/* Returns the symbol that covers the address, or NULL. Among aliases it picks the most public name.
 * A symbol without a size covers only its first byte. */
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);

/* Returns where the function with this name starts; 0 if there is none, or if there are several. */
uint64_t symbol_table_start(struct symbol_table *table, const char *name);
void symbol_table_free(struct symbol_table *table);

#endif
