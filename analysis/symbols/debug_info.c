#include "analysis/symbols/debug_info.h"

#include "analysis/symbols/demangle.h"
#include "analysis/symbols/spans.h"
#include "common/text.h"

#include <dwarf.h>

enum { REFERENCES_MAX = 8 };

struct unit {
    Dwarf_Die lines, entries; /* they differ when the entries were split off into a .dwo file */
    bool indexed;
    span_array spans;
    ARRAY(Dwarf_Die) functions;
};

struct debug_info {
    struct names *names;
    ARRAY(struct unit) units;
    span_array spans;
};

/* A range at address 0 belongs to code that the linker discarded. */
static bool add_ranges(span_array *spans, Dwarf_Die *die, size_t item) {
    size_t before = spans->count;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        if (start && start < end)
            array_push(spans, {start, end, item, 0});
    return spans->count > before;
}

/* Indexes the units by their own address ranges, because clang writes no .debug_aranges. */
struct debug_info *debug_info_open(Dwarf *dwarf, struct names *names) {
    struct debug_info *info = memory_zeroed(1, sizeof *info);
    info->names = names;
    Dwarf_Die die, split;
    uint8_t type;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, &type, &die, &split) == 0;)
        if (add_ranges(&info->spans, &die, info->units.count))
            array_push(&info->units,
                       {.lines = die, .entries = type == DW_UT_skeleton && split.cu ? split : die});
    spans_sort(&info->spans);
    return info;
}

/* The whole tree is searched, because a function's entry may be nested in a namespace, a module, a
 * class or another function whose address ranges do not cover it. */
static void index_functions(struct unit *unit, Dwarf_Die *parent, int depth) {
    Dwarf_Die die;
    if (depth > DEBUG_INFO_DEPTH_MAX || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram && add_ranges(&unit->spans, &die, unit->functions.count))
            array_push(&unit->functions, die);
        if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_enumeration_type)
            index_functions(unit, &die, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static const char *text_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static uint32_t number_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) == 0
               ? (uint32_t)value
               : 0;
}

static const char *full_path(struct debug_info *info, struct unit *unit, const char *path) {
    const char *folder = path && *path != '/' ? text_of(&unit->lines, DW_AT_comp_dir) : NULL;
    if (!folder || *folder != '/')
        return names_intern(info->names, path);
    return names_take(info->names,
                      memory_printf("%s/%s", folder, strncmp(path, "./", 2) ? path : path + 2));
}

/* Unlike dwarf_decl_file(), this accepts file 0, which DWARF 5 allows and clang uses. The file's
 * number refers to the table of the unit that holds the attribute. After link-time optimisation,
 * that is not the unit of the code. */
static const char *file_of(struct debug_info *info, struct unit *unit, Dwarf_Die *die,
                           unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Die owner;
    Dwarf_Half version;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &owner, &version, NULL, NULL, NULL, NULL, NULL) ||
        (version < 5 && !index) || dwarf_getsrcfiles(&owner, &files, NULL) != 0)
        return NULL;
    return full_path(info, unit, dwarf_filesrc(files, index, NULL, NULL));
}

static Dwarf_Die declaration_of(Dwarf_Die die) {
    Dwarf_Attribute attribute;
    for (int i = 0; i < REFERENCES_MAX; i++) {
        Dwarf_Die next;
        if ((!dwarf_attr(&die, DW_AT_abstract_origin, &attribute) &&
             !dwarf_attr(&die, DW_AT_specification, &attribute)) ||
            !dwarf_formref_die(&attribute, &next))
            break;
        die = next;
    }
    return die;
}

/* Moves to the child of `scope` that is or holds the entry at `offset`, which is the last child
 * that starts no later. Returns false once it has reached that entry. */
static bool step_towards(Dwarf_Die *scope, Dwarf_Off offset) {
    Dwarf_Die next;
    if (dwarf_child(scope, &next) != 0)
        return false;
    do
        *scope = next;
    while (dwarf_siblingof(scope, &next) == 0 && dwarf_dieoffset(&next) <= offset);
    return dwarf_dieoffset(scope) < offset;
}

static const char *scope_name(Dwarf_Die *scope, bool with_functions) {
    switch (dwarf_tag(scope)) {
    case DW_TAG_namespace:
        return dwarf_diename(scope) ?: "(anonymous namespace)";
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
        return dwarf_diename(scope) ?: "{unnamed}";
    case DW_TAG_module:
        return dwarf_diename(scope);
    case DW_TAG_subprogram:
        return with_functions ? dwarf_diename(scope) : NULL;
    default:
        return NULL;
    }
}

/* Builds "namespace::class::name" from the enclosing scopes. gcc gives no linkage name, from which
 * this could be demangled, to a function that is private to its unit. */
static char *qualified_name(Dwarf_Die *die, const char *name) {
    Dwarf_Die declaration = declaration_of(*die), scope;
    struct text text = {0};
    bool is_lambda = strcmp(name, "operator()") == 0;
    if (dwarf_diecu(&declaration, &scope, NULL, NULL))
        while (step_towards(&scope, dwarf_dieoffset(&declaration))) {
            const char *part = scope_name(&scope, is_lambda);
            if (part)
                text_add(&text, "%s::", part);
        }
    text_add(&text, "%s", name);
    return text_take(&text);
}

static bool is_c(struct unit *unit) {
    int language = dwarf_srclang(&unit->entries);
    return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
           language == DW_LANG_C11;
}

static const char *function_name(struct debug_info *info, struct unit *unit, Dwarf_Die *die) {
    const char *linkage = text_of(die, DW_AT_linkage_name) ?: text_of(die, DW_AT_MIPS_linkage_name);
    const char *plain = text_of(die, DW_AT_name);
    if (linkage && (!plain || strncmp(linkage, "_Z", 2) == 0))
        return names_take(info->names, demangle(linkage));
    if (plain && strncmp(plain, "_Z", 2) == 0)
        return names_take(info->names, demangle(plain));
    if (plain && !is_c(unit))
        return names_take(info->names, qualified_name(die, plain));
    return names_intern(info->names, plain);
}

/* Moves to the inlined call within `scope` that holds the address, looking inside blocks too. */
static bool enter_inlined_call(Dwarf_Die *scope, uint64_t address, int depth) {
    Dwarf_Die die;
    if (depth > DEBUG_INFO_DEPTH_MAX || dwarf_child(scope, &die) != 0)
        return false;
    do {
        int tag = dwarf_tag(&die);
        Dwarf_Die inner = die;
        if ((tag == DW_TAG_inlined_subroutine && dwarf_haspc(&die, address) > 0) ||
            (tag == DW_TAG_lexical_block && enter_inlined_call(&inner, address, depth + 1))) {
            *scope = inner;
            return true;
        }
    } while (dwarf_siblingof(&die, &die) == 0);
    return false;
}

static size_t describe_functions(struct debug_info *info, struct unit *unit, Dwarf_Die die,
                                 uint64_t address, struct debug_frame *frames) {
    size_t count = 0;
    do {
        if (count) {
            frames[count - 1].file = file_of(info, unit, &die, DW_AT_call_file);
            frames[count - 1].line = number_of(&die, DW_AT_call_line);
        }
        frames[count++] =
            (struct debug_frame){.function = function_name(info, unit, &die),
                                 .declared_file = file_of(info, unit, &die, DW_AT_decl_file),
                                 .declared_line = number_of(&die, DW_AT_decl_line)};
    } while (count < DEBUG_INFO_DEPTH_MAX && enter_inlined_call(&die, address, 0));
    return count;
}

size_t debug_info_frames(struct debug_info *info, uint64_t address,
                         struct debug_frame frames[DEBUG_INFO_DEPTH_MAX]) {
    const struct span *span = spans_find(&info->spans, address);
    if (!span)
        return 0;
    struct unit *unit = &info->units.items[span->item];
    if (!unit->indexed) {
        index_functions(unit, &unit->entries, 0);
        spans_sort(&unit->spans);
        unit->indexed = true;
    }
    size_t count = 1;
    frames[0] = (struct debug_frame){0};
    span = spans_find(&unit->spans, address);
    if (span)
        count = describe_functions(info, unit, unit->functions.items[span->item], address, frames);

    /* An assembler records no declarations, so the unit's one source file is used. */
    if (!frames[0].declared_file && dwarf_srclang(&unit->entries) == DW_LANG_Mips_Assembler)
        frames[0].declared_file = full_path(info, unit, dwarf_diename(&unit->entries));

    Dwarf_Line *row = dwarf_getsrc_die(&unit->lines, address);
    int line;
    if (row && dwarf_lineno(row, &line) == 0) {
        frames[count - 1].file = full_path(info, unit, dwarf_linesrc(row, NULL, NULL));
        frames[count - 1].line = (uint32_t)line;
    }
    return count;
}

void debug_info_close(struct debug_info *info) {
    if (!info)
        return;
    array_each (unit, &info->units) {
        array_free(&unit->spans);
        array_free(&unit->functions);
    }
    array_free(&info->units);
    array_free(&info->spans);
    free(info);
}
