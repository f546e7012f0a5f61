/* A linkage name is demangled. gcc gives none to a function that is private to its unit, so such a
 * name is put together from the enclosing scopes. */
#include "analysis/symbols/debug_names.h"

#include "analysis/symbols/demangle.h"
#include "analysis/symbols/outlined.h"
#include "common/order.h"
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
        const char *function = describe(unit, scope, depth + 1).function ?: "{unnamed}";
        const char *end = outlined_suffix(function) ?: function + strlen(function);
        text->bytes.count = 0;
        text_add(text, "%.*s", (int)(end - function), function);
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
    const char *region = outlined_suffix(name);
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

static const char *symbol_of(Dwarf_Die *die) {
    return entry_linkage_name(die) ?: entry_text(die, DW_AT_name);
}

/* With debug information, clang makes two functions of a parallel region. The runtime calls the
 * wrapper, which is declared at the directive. That calls the body, declared at the statement. */
enum part { PART_NONE, PART_WRAPPER, PART_BODY, PART_OTHER };

static enum part part_of(struct unit *unit, Dwarf_Die *die) {
    const char *last = outlined_suffix(symbol_of(die));
    if (!last)
        return PART_NONE;
    for (const char *next; (next = outlined_suffix(last + 1));)
        last = next;
    if (strncmp(last, ".omp_outlined", strlen(".omp_outlined")) != 0)
        return PART_OTHER;
    return strstr(last, "_debug__")      ? PART_BODY
           : unit_entry_start(unit, die) ? PART_WRAPPER
                                         : PART_OTHER;
}

static int compare_lines(const void *left, const void *right) {
    return ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* Nothing links a body to its wrapper, but a file's bodies and wrappers are in the same order. */
static uint32_t directive_of_body(struct unit *unit, const struct debug_frame *body) {
    ARRAY(uint32_t) wrappers = {0};
    size_t earlier = 0;
    array_each (die, &unit->functions) {
        enum part part = part_of(unit, die);
        if (!part || unit_file(unit, die, DW_AT_decl_file) != body->declared_file)
            continue;
        uint32_t line = entry_number(die, DW_AT_decl_line);
        earlier += part == PART_BODY && line < body->declared_line;
        if (part == PART_WRAPPER && line <= body->declared_line)
            array_push(&wrappers, line);
    }
    array_sort(&wrappers, compare_lines);
    uint32_t line = earlier < wrappers.count ? wrappers.items[earlier] : body->declared_line;
    array_free(&wrappers);
    return line;
}

/* Counts from 1 among the functions that the instances of a template have for one directive. */
static unsigned instance_number(struct unit *unit, Dwarf_Die *own) {
    const char *name = symbol_of(own), *file = unit_file(unit, own, DW_AT_decl_file);
    size_t stem = 1 + strcspn(name + 1, ".");
    unsigned number = 1;
    array_each (die, &unit->functions) {
        if (!names_compare(symbol_of(die), name))
            break;
        number += part_of(unit, die) == part_of(unit, own) &&
                  strncmp(symbol_of(die), name, stem) == 0 &&
                  entry_number(die, DW_AT_decl_line) == entry_number(own, DW_AT_decl_line) &&
                  unit_file(unit, die, DW_AT_decl_file) == file;
    }
    return number;
}

/* Turns `Grid<int>::sweep<2>` into `Grid::sweep`. The caller frees the result. */
static char *without_arguments(const char *name) {
    char *plain = memory_zeroed(strlen(name) + 1, 1), *end = plain;
    for (int depth = 0; *name; name++)
        if (*name == '<' || (depth && *name == '>'))
            depth += *name == '<' ? 1 : -1;
        else if (!depth)
            *end++ = *name;
    return plain;
}

/* clang does not record the parent of a task, nor before version 17 that of a region. This takes
 * the last function, other than a closure, that starts above it in the source. If that is a
 * template with several instances, a number stands for the template's arguments. */
static void find_parent(struct unit *unit, Dwarf_Die *own, struct debug_frame *frame) {
    struct debug_frame parent = {.function = ""};
    bool several = false;
    array_each (die, &unit->functions) {
        uint32_t line = entry_number(die, DW_AT_decl_line);
        if (!line || line > frame->declared_line || line < parent.declared_line ||
            *(symbol_of(die) ?: ".") == '.' || part_of(unit, die) ||
            dwarf_hasattr_integrate(die, DW_AT_artificial))
            continue;
        struct debug_frame other = describe(unit, die, 1);
        if (other.declared_file != frame->declared_file || !other.function ||
            strstr(other.function, "::$_") || strstr(other.function, "::{lambda"))
            continue;
        several = line == parent.declared_line && (several || other.function != parent.function);
        parent = other;
    }
    struct names *names = unit->info->names;
    char *name =
        several ? without_arguments(parent.function) : memory_printf("%s", parent.function);
    frame->function = names_take(names, memory_printf("%s%s", name, symbol_of(own)));
    if (several)
        frame->signature = names_take(
            names, memory_printf("%s#%u%s", name, instance_number(unit, own), symbol_of(own)));
    free(name);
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
    } else if (outlined_suffix(linkage) == linkage && !depth) {
        find_parent(unit, die, &frame);
    } else if (!plain || found.language == LANGUAGE_CXX || found.language == LANGUAGE_RUST) {
        frame.function = found.name;
        frame.signature = found.signature;
    } else if (unit_is_c(unit)) {
        frame.function = names_intern(names, plain);
    } else {
        qualify(unit, die, plain, &frame, depth);
    }
    if (part_of(unit, die) == PART_BODY)
        frame.declared_line = directive_of_body(unit, &frame);
    return frame;
}

bool debug_names_is_part_of(struct unit *unit, Dwarf_Die *inlined, Dwarf_Die *caller) {
    enum part part = part_of(unit, inlined);
    uint32_t line = entry_number(inlined, DW_AT_decl_line); /* newer clangs give a task's none */
    return part && part_of(unit, caller) &&
           (part == PART_BODY || !line || line == entry_number(caller, DW_AT_decl_line));
}

struct debug_frame debug_names_describe(struct unit *unit, Dwarf_Die *die) {
    struct debug_info *info = unit->info;
    size_t index = map_add(&info->described_index, &die->addr, sizeof die->addr, NULL);
    if (index == info->described.count)
        array_push(&info->described, describe(unit, die, 0));
    return info->described.items[index];
}
