#include "analysis/symbols/debug_unit.h"

#include "common/order.h"

enum { REFERENCES_MAX = 8 };

const char *entry_text(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

uint32_t entry_number(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) == 0
               ? (uint32_t)value
               : 0;
}

bool entry_reference(Dwarf_Die *die, unsigned name, Dwarf_Die *target) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), target);
}

const char *entry_linkage_name(Dwarf_Die *die) {
    return entry_text(die, DW_AT_linkage_name) ?: entry_text(die, DW_AT_MIPS_linkage_name);
}

Dwarf_Die entry_declaration(Dwarf_Die die) {
    Dwarf_Die next;
    for (int i = 0; i < REFERENCES_MAX && (entry_reference(&die, DW_AT_abstract_origin, &next) ||
                                           entry_reference(&die, DW_AT_specification, &next));
         i++)
        die = next;
    return die;
}

struct ranges {
    ptrdiff_t at;
    Dwarf_Addr base, start, end;
};

/* libdw does not know a packed unit's skeleton, and so counts its lists of ranges from 0. A range
 * at address 0 belongs to code that the linker discarded. */
static bool next_range(const struct unit *unit, Dwarf_Die *die, struct ranges *range) {
    while ((range->at = dwarf_ranges(die, range->at, &range->base, &range->start, &range->end)) >
           0) {
        if (unit->base && !range->base && dwarf_hasattr(die, DW_AT_ranges)) {
            range->start += unit->base;
            range->end += unit->base;
        }
        if (range->start && range->start < range->end)
            return true;
    }
    return false;
}

bool unit_entry_holds(const struct unit *unit, Dwarf_Die *die, uint64_t address) {
    for (struct ranges range = {0}; next_range(unit, die, &range);)
        if (range.start <= address && address < range.end)
            return true;
    return false;
}

uint64_t unit_entry_start(const struct unit *unit, Dwarf_Die *die) {
    struct ranges range = {0};
    return next_range(unit, die, &range) ? range.start : 0;
}

static void note_damage(struct unit *unit) {
    const char *cause = "it is damaged, or too new for libdw";
    unit->problem = unit->problem ?: debug_info_problem(unit->info->names, unit->info->path, cause);
}

static bool add_ranges(struct unit *unit, span_array *spans, Dwarf_Die *die, size_t item) {
    size_t before = spans->count;
    struct ranges range = {0};
    while (next_range(unit, die, &range))
        array_push(spans, {range.start, range.end, item, 0});
    if (range.at < 0)
        note_damage(unit);
    return spans->count > before;
}

const char *debug_info_problem(struct names *names, const char *path, const char *cause) {
    return names_take(names, memory_printf("the debug information of %s cannot be read (%s), so "
                                           "source lines or inlined functions are missing",
                                           path, cause));
}

/* Indexes the units by their own address ranges, because clang writes no .debug_aranges. */
struct debug_info *debug_info_open(Dwarf *dwarf, const char *path, struct names *names) {
    struct debug_info *info = memory_zeroed(1, sizeof *info);
    *info = (struct debug_info){names, .path = path};
    struct unit unit = {.info = info};
    Dwarf_CU *at = NULL;
    int status;
    while ((status = dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit.lines, NULL)) == 0)
        if (!unit.lines.cu || dwarf_tag(&unit.lines) == DW_TAG_invalid)
            note_damage(&unit);
        else if (add_ranges(&unit, &info->spans, &unit.lines, info->units.count))
            array_push(&info->units, {.info = info, .lines = unit.lines, .entries = unit.lines});
    if (status < 0)
        note_damage(&unit);
    info->problem = unit.problem;
    spans_sort(&info->spans);
    return info;
}

/* The whole tree is searched, because a function's entry may be nested in a namespace, a module, a
 * class or another function whose address ranges do not cover it. */
static void index_functions(struct unit *unit, Dwarf_Die *parent, int depth) {
    Dwarf_Die die;
    int status = depth > DEBUG_INFO_DEPTH_MAX ? 1 : dwarf_child(parent, &die);
    for (; status == 0; status = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram &&
            (add_ranges(unit, &unit->spans, &die, unit->functions.count) ||
             dwarf_hasattr(&die, DW_AT_inline)))
            array_push(&unit->functions, die);
        if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_enumeration_type)
            index_functions(unit, &die, depth + 1);
    }
    if (status < 0)
        note_damage(unit);
}

/* libdw finds a .dwo file by itself, but reads packages only from version 0.191 on. */
static void find_split_entries(struct unit *unit) {
    struct debug_info *info = unit->info;
    uint8_t type;
    Dwarf_Die split;
    if (dwarf_cu_info(unit->lines.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) != 0 ||
        type != DW_UT_skeleton)
        return;
    if (split.cu) {
        unit->entries = split;
    } else if (package_open_unit(&info->package, info->path, &unit->lines, &unit->packed, &split)) {
        unit->entries = split;
        dwarf_lowpc(&unit->lines, &unit->base);
    } else {
        char *cause = memory_printf("it was split off, and neither the .dwo files of that build "
                                    "nor a package %s.dwp of them can be read",
                                    names_base(info->path));
        unit->problem = debug_info_problem(info->names, info->path, cause);
        free(cause);
    }
}

struct unit *unit_at(struct debug_info *info, uint64_t address) {
    const struct span *span = spans_find(&info->spans, address);
    struct unit *unit = span ? &info->units.items[span->item] : NULL;
    if (unit && !unit->indexed) {
        Dwarf_Lines *rows;
        size_t count;
        find_split_entries(unit);
        index_functions(unit, &unit->entries, 0);
        spans_sort(&unit->spans);
        if (dwarf_getsrclines(&unit->lines, &rows, &count) != 0)
            note_damage(unit);
        unit->indexed = true;
    }
    return unit;
}

Dwarf_Die *unit_function_at(struct unit *unit, uint64_t address) {
    const struct span *span = unit ? spans_find(&unit->spans, address) : NULL;
    return span ? &unit->functions.items[span->item] : NULL;
}

const char *unit_path(struct unit *unit, const char *path) {
    const char *folder = path && *path != '/' ? entry_text(&unit->lines, DW_AT_comp_dir) : NULL;
    if (!folder || *folder != '/')
        return names_intern(unit->info->names, path);
    return names_take(unit->info->names,
                      memory_printf("%s/%s", folder, strncmp(path, "./", 2) ? path : path + 2));
}

/* Unlike dwarf_decl_file(), this accepts file 0, which DWARF 5 allows and clang uses. The file's
 * number refers to the table of the unit that holds the attribute. After link-time optimisation,
 * that is not the unit of the code. */
const char *unit_file(struct unit *unit, Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Die owner;
    Dwarf_Half version;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &owner, &version, NULL, NULL, NULL, NULL, NULL) ||
        (version < 5 && !index) ||
        dwarf_getsrcfiles(owner.cu == unit->entries.cu ? &unit->lines : &owner, &files, NULL) != 0)
        return NULL;
    return unit_path(unit, dwarf_filesrc(files, index, NULL, NULL));
}

static uint64_t address_of(Dwarf_Line *row) {
    Dwarf_Addr address = 0;
    dwarf_lineaddr(row, &address);
    return address;
}

size_t unit_rows_below(struct unit *unit, uint64_t address) {
    Dwarf_Lines *rows;
    size_t count;
    if (dwarf_getsrclines(&unit->lines, &rows, &count) != 0)
        return 0;
    return order_first_after(count, i, address_of(dwarf_onesrcline(rows, i)) < address);
}

/* A row that only ends a sequence has the line 0. */
bool unit_row(struct unit *unit, size_t index, uint64_t *address, struct debug_frame *frame) {
    Dwarf_Lines *rows;
    size_t count;
    if (dwarf_getsrclines(&unit->lines, &rows, &count) != 0 || index >= count)
        return false;
    Dwarf_Line *row = dwarf_onesrcline(rows, index);
    int line = 0;
    bool ends = false;
    dwarf_lineno(row, &line);
    dwarf_lineendsequence(row, &ends);
    *address = address_of(row);
    frame->file = ends ? NULL : unit_path(unit, dwarf_linesrc(row, NULL, NULL));
    frame->line = ends ? 0 : (uint32_t)line;
    return true;
}

bool unit_row_is_statement(struct unit *unit, size_t index) {
    Dwarf_Lines *rows;
    size_t count;
    bool is = false;
    if (dwarf_getsrclines(&unit->lines, &rows, &count) == 0)
        dwarf_linebeginstatement(dwarf_onesrcline(rows, index), &is);
    return is;
}

bool unit_is_clangs(struct unit *unit) {
    return strstr(entry_text(&unit->entries, DW_AT_producer) ?: "", "clang");
}

bool unit_is_c(struct unit *unit) {
    int language = dwarf_srclang(&unit->entries);
    return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
           language == DW_LANG_C11;
}

bool unit_is_fortran(struct unit *unit) {
    int language = dwarf_srclang(&unit->entries);
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08;
}

void debug_info_close(struct debug_info *info) {
    if (!info)
        return;
    array_each (unit, &info->units) {
        array_free(&unit->spans);
        array_free(&unit->functions);
        elf_file_close(&unit->packed);
    }
    elf_file_close(&info->package);
    map_free(&info->described_index);
    array_free(&info->described);
    array_free(&info->units);
    array_free(&info->spans);
    free(info);
}
