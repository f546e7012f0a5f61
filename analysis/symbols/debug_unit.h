/* The compilation units behind debug_info.h, and the attributes of their entries. */
#ifndef ANALYSIS_SYMBOLS_DEBUG_UNIT_H
#define ANALYSIS_SYMBOLS_DEBUG_UNIT_H

#include "analysis/symbols/debug_info.h"
#include "analysis/symbols/package.h"
#include "analysis/symbols/spans.h"

#include <dwarf.h>

struct unit {
    struct debug_info *info;
    /* The unit's top entry, twice: the one with the line table, and the one with the functions.
     * They differ with split DWARF, where the first is only a skeleton. */
    Dwarf_Die lines, entries;
    struct elf_file packed; /* open if the entries come from a .dwp package */
    uint64_t base;          /* the address that such a unit's ranges count from */
    const char *problem;
    bool indexed;
    span_array spans;
    ARRAY(Dwarf_Die) functions; /* those that have code, or were inlined */
};

struct debug_info {
    struct names *names;
    const char *path, *problem;
    struct elf_file package;
    ARRAY(struct unit) units;
    span_array spans;
    struct map described_index; /* by a function's entry */
    ARRAY(struct debug_frame) described;
};

/* Returns the unit that holds the address, or NULL. */
struct unit *unit_at(struct debug_info *info, uint64_t address);

/* Returns the entry of the function that holds the address, or NULL. `unit` may be NULL. */
Dwarf_Die *unit_function_at(struct unit *unit, uint64_t address);

bool unit_entry_holds(const struct unit *unit, Dwarf_Die *die, uint64_t address);

/* Returns the start of the entry's first range, where a function is entered; 0 if it has no code.
 */
uint64_t unit_entry_start(const struct unit *unit, Dwarf_Die *die);

/* Both return an interned absolute path, or NULL. `name` is an attribute that numbers a file. */
const char *unit_path(struct unit *unit, const char *path);
const char *unit_file(struct unit *unit, Dwarf_Die *die, unsigned name);

/* Returns how many rows of the unit's line table lie below the address. */
size_t unit_rows_below(struct unit *unit, uint64_t address);

/* Reads one row's address, file and line. Returns false if there is no such row. */
bool unit_row(struct unit *unit, size_t index, uint64_t *address, struct debug_frame *frame);
bool unit_row_is_statement(struct unit *unit, size_t index);

bool unit_is_clangs(struct unit *unit);
bool unit_is_c(struct unit *unit);
bool unit_is_fortran(struct unit *unit);

/* These also look in the declaration or abstract origin of `die`. They give NULL, 0 or false if the
 * attribute is absent. */
const char *entry_text(Dwarf_Die *die, unsigned name);
uint32_t entry_number(Dwarf_Die *die, unsigned name);
bool entry_reference(Dwarf_Die *die, unsigned name, Dwarf_Die *target);
const char *entry_linkage_name(Dwarf_Die *die);

/* A function can have several entries. Returns the one that the others refer to, which is the one
 * inside the function's namespace or class. */
Dwarf_Die entry_declaration(Dwarf_Die die);

#define entry_each_child(child, parent)                                                            \
    for (Dwarf_Die child, *child_ = dwarf_child(parent, &child) ? NULL : &child; child_;           \
         child_ = dwarf_siblingof(&child, &child) ? NULL : child_)

#endif
