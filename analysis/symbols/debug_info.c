#include "analysis/symbols/debug_info.h"

#include "analysis/symbols/debug_names.h"

/* Moves to the inlined call within `scope` that holds the address, looking inside blocks too. */
static bool enter_inlined_call(struct unit *unit, Dwarf_Die *scope, uint64_t address, int depth) {
    if (depth > DEBUG_INFO_DEPTH_MAX)
        return false;
    entry_each_child (die, scope) {
        int tag = dwarf_tag(&die);
        Dwarf_Die inner = die;
        if ((tag == DW_TAG_inlined_subroutine && unit_entry_holds(unit, &die, address)) ||
            (tag == DW_TAG_lexical_block && enter_inlined_call(unit, &inner, address, depth + 1))) {
            *scope = inner;
            return true;
        }
    }
    return false;
}

/* With -gline-tables-only, clang gives a function nothing but its unqualified name. */
static bool is_bare(struct unit *unit, Dwarf_Die *die) {
    return !dwarf_hasattr_integrate(die, DW_AT_decl_file) &&
           !dwarf_hasattr_integrate(die, DW_AT_artificial) && !entry_linkage_name(die) &&
           unit_is_clangs(unit) && !unit_is_c(unit);
}

static size_t describe_functions(struct unit *unit, Dwarf_Die die, uint64_t address,
                                 struct debug_frame *frames) {
    size_t count = 0;
    Dwarf_Die caller = die;
    do {
        if (count && debug_names_is_part_of(unit, &die, &caller)) {
            count--;
            continue;
        }
        caller = die;
        struct debug_frame *frame = &frames[count];
        *frame = debug_names_describe(unit, &die);
        if (count) {
            frame[-1].file = unit_file(unit, &die, DW_AT_call_file);
            frame[-1].line = entry_number(&die, DW_AT_call_line);
        }
        if (frame->declared_file || !is_bare(unit, &die))
            continue;
        frame->signature = NULL;
        if (!count)
            frame->function = NULL; /* its symbol says more */
        else
            frame->problem = names_take(
                unit->info->names,
                memory_printf("the debug information of %s has only line tables, so inlined "
                              "functions lack their namespaces and classes, and those of one name "
                              "and file share a row; compile with -g, or add "
                              "-fdebug-info-for-profiling",
                              unit->info->path));
    } while (++count < DEBUG_INFO_DEPTH_MAX && enter_inlined_call(unit, &die, address, 0));
    return count;
}

/* Takes a missing declaration from the line table. The first statement at a function's start has
 * the line that opens the function, or the directive of an OpenMP region. A row before it may be
 * left over from a tail call that ends the previous function. */
static void declare_at(struct unit *unit, uint64_t start, struct debug_frame *frame) {
    struct debug_frame row;
    uint64_t address;
    for (size_t i = unit_rows_below(unit, start);
         unit_row(unit, i, &address, &row) && address == start; i++) {
        frame->declared_file = row.file;
        frame->declared_line = row.line;
        if (row.file && unit_row_is_statement(unit, i))
            return;
    }
}

size_t debug_info_frames(struct debug_info *info, uint64_t address, uint64_t start,
                         struct debug_frame frames[DEBUG_INFO_DEPTH_MAX]) {
    struct unit *unit = info ? unit_at(info, address) : NULL;
    frames[0] = (struct debug_frame){.problem = info ? info->problem : NULL};
    if (!unit)
        return 1;
    Dwarf_Die *function = unit_function_at(unit, address);
    size_t count = function ? describe_functions(unit, *function, address, frames) : 1;
    frames[0].problem = unit->problem;

    /* An assembler records no declarations, so the unit's one source file is used. */
    if (!frames[0].declared_file && dwarf_srclang(&unit->entries) == DW_LANG_Mips_Assembler)
        frames[0].declared_file = unit_path(unit, dwarf_diename(&unit->entries));
    if (!frames[0].declared_file && (function || start))
        declare_at(unit, function ? unit_entry_start(unit, function) : start, frames);

    Dwarf_Line *row = dwarf_getsrc_die(&unit->lines, address);
    int line;
    if (row && dwarf_lineno(row, &line) == 0) {
        frames[count - 1].file = unit_path(unit, dwarf_linesrc(row, NULL, NULL));
        frames[count - 1].line = (uint32_t)line;
    }
    for (size_t i = 1; i < count; i++)
        frames[i].declared_file = frames[i].declared_file ?: frames[i].file;
    return count;
}
