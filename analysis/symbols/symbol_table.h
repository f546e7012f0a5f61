/* An object's functions as its ELF symbol tables and PLT name them. A zeroed table is empty. Names
 * point into the ELF files, which must stay open. */
#ifndef ANALYSIS_SYMBOLS_SYMBOL_TABLE_H
#define ANALYSIS_SYMBOLS_SYMBOL_TABLE_H

#include "analysis/symbols/spans.h"

#include <gelf.h>
#include <stdbool.h>

struct symbol {
    const char *name; /* mangled */
    uint64_t start, size;
    bool local, plt;
};

struct symbol_table {
    ARRAY(struct symbol) symbols;
    span_array spans;
};

/* Either file may be NULL. */
void symbol_table_load(struct symbol_table *table, Elf *object, Elf *debug);

/* The symbol that covers the address, under its most public name; or NULL. One without a size
 * covers its first byte only. */
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);
void symbol_table_free(struct symbol_table *table);

#endif
