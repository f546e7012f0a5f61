/* A linkage name is demangled. gcc gives none to a function that is private to its unit, so such a
 * name is put together from the enclosing scopes. */
#include "analysis/symbols/debug_names.h"

#include "analysis/symbols/demangle.h"
#include "common/text.h"

enum { NESTING_MAX = 16 };

/* Moves `scope` one level down, towards the entry at `offset`: to the last child that starts at or
 * before that offset. Returns false once it has reached the entry itself. */
static bool step_towards(Dwarf_Die *scope, Dwarf_Off offset) {
    Dwarf_Die next;
    if (dwarf_child(scope, &next) != 0)
        return false;
    do
        *scope = next;
    while (dwarf_siblingof(scope, &next) == 0 && dwarf_dieoffset(&next) <= offset);
    return dwarf_dieoffset(scope) < offset;
}

/* gcc gives one name to all closures that have the same parameters, and therefore also to a
 * template's instances for those closures. This tells them apart by a number within their scope. */
static void add_own_name(struct text *text, Dwarf_Die *die, Dwarf_Die *scope, const char *name) {
    unsigned alike = 0, number = 0;
    text_add(text, "%s", name);
    if (!strstr(name, "<lambda("))
        return;
    entry_each_child (other, scope) {
        alike += dwarf_hasattr(&other, DW_AT_name) && !names_compare(dwarf_diename(&other), name);
        number = other.addr == die->addr ? alike : number;
    }
    if (alike > 1)
        text_add(text, "#%u", number);
}

static bool is_closure(Dwarf_Die *type) {
    entry_each_child (member, type)
        if (dwarf_hasattr(&member, DW_AT_artificial) &&
            strncmp(dwarf_diename(&member) ?: "", "operator()", 10) == 0)
            return true;
    return false;
}

static void add_type(struct text *text, Dwarf_Die *user, int depth) {
    Dwarf_Die type;
    if (depth > NESTING_MAX || !entry_reference(user, DW_AT_type, &type)) {
        text_add(text, "void");
        return;
    }
    int tag = dwarf_tag(&type);
    const char *name = dwarf_diename(&type);
    if (!name && (tag == DW_TAG_structure_type || tag == DW_TAG_class_type))
        name = "{unnamed}";
    if (!name)
        add_type(text, &type, depth + 1);
    text_add(text, "%s",
             name                                  ? name
             : tag == DW_TAG_pointer_type          ? "*"
             : tag == DW_TAG_reference_type        ? "&"
             : tag == DW_TAG_rvalue_reference_type ? "&&"
             : tag == DW_TAG_const_type && depth   ? " const"
                                                   : "");
}

static char *with_parameters(const char *name, Dwarf_Die *declaration) {
    struct text text = {0};
    int count = 0;
    text_add(&text, "%s(", name);
    entry_each_child (child, declaration)
        if (dwarf_tag(&child) == DW_TAG_formal_parameter &&
            !dwarf_hasattr(&child, DW_AT_artificial)) {
            text_add(&text, "%s", count++ ? ", " : "");
            add_type(&text, &child, 0);
        }
    text_add(&text, ")");
    return text_take(&text);
}

static struct debug_frame describe(struct unit *unit, Dwarf_Die *die, int depth);

/* Adds the part of a name that one scope gives. A function's name replaces the earlier parts,
 * because it may be defined outside its own scope. */
static void add_scope(struct unit *unit, struct text *text, Dwarf_Die *scope, Dwarf_Die *outer,
                      struct debug_frame *frame, int depth) {
    const char *name = dwarf_diename(scope);
    int tag = dwarf_tag(scope);
    bool is_type =
        tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
    if (tag == DW_TAG_subprogram && depth < NESTING_MAX) {
        text->bytes.count = 0;
        text_add(text, "%s", describe(unit, scope, depth + 1).function ?: "{unnamed}");
    } else if (tag == DW_TAG_namespace || tag == DW_TAG_module) {
        text_add(text, "%s", name ?: "(anonymous namespace)");
    } else if (is_type && name) {
        add_own_name(text, scope, outer, name);
    } else if (is_type) {
        uint32_t line = entry_number(scope, DW_AT_decl_line);
        text_add(text, "{%s@%u:%u}", is_closure(scope) ? "lambda" : "unnamed", line,
                 entry_number(scope, DW_AT_decl_column));
        if (!frame->declared_file) {
            frame->declared_file = unit_file(unit, scope, DW_AT_decl_file);
            frame->declared_line = line;
        }
    } else {
        return;
    }
    text_add(text, "::");
}

static void qualify(struct unit *unit, Dwarf_Die *die, const char *name, struct debug_frame *frame,
                    int depth) {
    Dwarf_Die declaration = entry_declaration(*die), outer, scope;
    struct text text = {0};
    bool in_function = false;
    if (!dwarf_diecu(&declaration, &outer, NULL, NULL))
        return;
    for (scope = outer; step_towards(&scope, dwarf_dieoffset(&declaration)); outer = scope) {
        add_scope(unit, &text, &scope, &outer, frame, depth);
        in_function |= dwarf_tag(&scope) == DW_TAG_subprogram;
    }
    /* An OpenMP region is named after the symbol of the function that encloses it. */
    const char *region = strstr(name, "._omp_");
    if (region && in_function) {
        text.bytes.count -= strlen("::");
        text_add(&text, "%s", region);
    } else if (region || strncmp(name, "_Z", 2) == 0) {
        frame->function = demangle(unit->info->names, name).name;
    } else {
        add_own_name(&text, &declaration, &outer, name);
    }
    const char *whole = names_take(unit->info->names, text_take(&text));
    frame->function = frame->function ?: whole;
    bool is_c_linkage = !names_compare(whole, name) && dwarf_hasattr(&declaration, DW_AT_external);
    if (!region && !is_c_linkage && !unit_is_fortran(unit))
        frame->signature = names_take(unit->info->names, with_parameters(whole, &declaration));
}

/* Rust's older mangling has only a hash for a closure's number or a function's generic arguments.
 * The entry's own name spells them out. */
static const char *rust_name(struct names *names, const char *path, const char *own) {
    const char *last = strrchr(path, ':');
    return last ? names_take(names, memory_printf("%.*s%s", (int)(last + 1 - path), path, own))
                : path;
}

/* Before version 17, clang does not record which function holds an OpenMP region. This takes the
 * last function, other than a closure, that starts above the region in the source. If that is a
 * template with several instances, the name leaves out the template's arguments. */
static const char *region_name(struct unit *unit, const struct debug_frame *region,
                               const char *own) {
    struct debug_frame host = {.function = ""};
    size_t length = 0;
    array_each (die, &unit->functions) {
        uint32_t line = entry_number(die, DW_AT_decl_line);
        if (!line || line > region->declared_line || line < host.declared_line ||
            *(dwarf_diename(die) ?: ".") == '.' || dwarf_hasattr_integrate(die, DW_AT_artificial))
            continue;
        struct debug_frame other = describe(unit, die, 1);
        if (other.declared_file != region->declared_file || !other.function ||
            strstr(other.function, "::$_") || strstr(other.function, "::{lambda"))
            continue;
        if (line > host.declared_line) {
            host = other;
            length = strlen(host.function);
        } else if (other.function != host.function) {
            length = strcspn(host.function, "<");
        }
    }
    return names_take(unit->info->names, memory_printf("%.*s%s", (int)length, host.function, own));
}

static struct debug_frame describe(struct unit *unit, Dwarf_Die *die, int depth) {
    struct names *names = unit->info->names;
    const char *plain = entry_text(die, DW_AT_name), *linkage = entry_linkage_name(die) ?: plain;
    struct debug_frame frame = {.declared_file = unit_file(unit, die, DW_AT_decl_file),
                                .declared_line = entry_number(die, DW_AT_decl_line)};
    if (!linkage)
        return frame;
    struct demangled found = demangle(names, linkage);
    if (found.language == LANGUAGE_OLD_RUST && plain) {
        frame.function = rust_name(names, found.name, plain);
    } else if (strncmp(linkage, ".omp", 4) == 0 && !depth) {
        frame.function = region_name(unit, &frame, linkage);
    } else if (!plain || found.language == LANGUAGE_CXX || found.language == LANGUAGE_RUST) {
        frame.function = found.name;
        frame.signature = found.signature;
    } else if (unit_is_c(unit)) {
        frame.function = names_intern(names, plain);
    } else {
        qualify(unit, die, plain, &frame, depth);
    }
    return frame;
}

struct debug_frame debug_names_describe(struct unit *unit, Dwarf_Die *die) {
    struct debug_info *info = unit->info;
    size_t index = map_add(&info->described_index, &die->addr, sizeof die->addr, NULL);
    if (index == info->described.count)
        array_push(&info->described, describe(unit, die, 0));
    return info->described.items[index];
}
