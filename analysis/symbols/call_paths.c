#include "analysis/symbols/call_paths.h"

#include "analysis/symbols/debug_names.h"

#include <strings.h>

/* The limits on the tail calls in one path, and on the paths of one call. A search that exceeds
 * either reports no path at all. */
enum { CHAIN_MAX = 8, JUMPS_MAX = 256 };

struct call {
    uint64_t address; /* within the instruction */
    bool tail, known;
    Dwarf_Die callee; /* if it is known */
};

typedef ARRAY(struct call) call_array;

struct path {
    struct debug_frame *frames;
    size_t count;
    const char *callee;
    bool followed;
};

struct search {
    struct object *object;
    struct debug_frame frames[2 * DEBUG_INFO_DEPTH_MAX];
    uint64_t chain[CHAIN_MAX]; /* the starts of the functions that led here */
    ARRAY(struct path) paths;
    bool gave_up;
};

static uint64_t address_in(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Addr address;
    return dwarf_formaddr(dwarf_attr(die, name, &attribute), &address) == 0 ? address : 0;
}

/* Call sites were a GNU extension before DWARF 5, with other names. */
static void list_calls(Dwarf_Die *scope, call_array *calls, int depth) {
    entry_each_child (die, scope) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site) {
            bool gnu = tag == DW_TAG_GNU_call_site;
            uint64_t after = address_in(&die, gnu ? DW_AT_low_pc : DW_AT_call_return_pc);
            struct call *call = array_extend(calls, 1);
            call->address = after ? after - 1 : address_in(&die, DW_AT_call_pc);
            call->tail = dwarf_hasattr(&die, gnu ? DW_AT_GNU_tail_call : DW_AT_call_tail_call);
            call->known = entry_reference(&die, gnu ? DW_AT_abstract_origin : DW_AT_call_origin,
                                          &call->callee);
        } else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
                   depth < DEBUG_INFO_DEPTH_MAX) {
            list_calls(&die, calls, depth + 1);
        }
    }
}

static const char *symbol_of(struct call *call) {
    return call->known ? entry_linkage_name(&call->callee) ?: dwarf_diename(&call->callee) : NULL;
}

/* Returns where the called function starts, or 0 if it has no debug information in this object.
 * The call may name the function's code, its abstract entry, or a declaration from a header. */
static uint64_t callee_start(struct object *object, struct unit *unit, struct call *call) {
    if (!call->known)
        return 0;
    uint64_t start = unit_entry_start(unit, &call->callee);
    void *declaration = entry_declaration(call->callee).addr;
    if (!start && symbol_of(call))
        start = symbol_table_start(&object->table, symbol_of(call));
    for (size_t i = 0; !start && i < unit->functions.count; i++)
        if (entry_declaration(unit->functions.items[i]).addr == declaration)
            start = unit_entry_start(unit, &unit->functions.items[i]);
    return unit_function_at(unit_at(object->info, start), start) ? start : 0;
}

/* A Fortran call whose line is in doubt. */
struct doubt {
    struct unit *unit;
    Dwarf_Die *function;
    uint64_t address;
    const struct debug_frame *own;
    size_t depth; /* of its routine among those inlined at the address */
    call_array calls;
};

/* Returns the line of the call's routine at another address, or 0 if that is in other code. */
static uint32_t line_at(const struct doubt *doubt, uint64_t address) {
    struct debug_frame frames[DEBUG_INFO_DEPTH_MAX];
    const struct debug_frame *found = &frames[doubt->depth], *own = doubt->own;
    bool same = debug_info_frames(doubt->unit->info, address, 0, frames) > doubt->depth &&
                found->declared_line == own->declared_line && found->file == own->file;
    return same ? found->line : 0;
}

/* Whether a line makes a call after the doubted one. Its code before that one was then only moved
 * there by the optimiser. */
static bool calls_later(const struct doubt *doubt, uint32_t line) {
    array_each (call, &doubt->calls)
        if (call->address > doubt->address && line_at(doubt, call->address) == line)
            return true;
    return false;
}

enum side { BEFORE, SURELY_BEFORE, AFTER };

/* Returns the nearest line of the routine, other than the call's own and above `least`, whose code
 * lies on that side of the call. Returns 0 if there is none. */
static uint32_t line_beside(const struct doubt *doubt, enum side side, uint32_t least) {
    struct unit *unit = doubt->unit;
    struct debug_frame row;
    uint64_t at;
    for (size_t i = unit_rows_below(unit, doubt->address + 1) - (side != AFTER);
         unit_row(unit, i, &at, &row) && unit_entry_holds(unit, doubt->function, at);
         i += side == AFTER ? 1 : SIZE_MAX) {
        uint32_t line = row.line == doubt->own->line || row.line <= least ? 0 : line_at(doubt, at);
        if (line > least && line != doubt->own->line &&
            !(side == SURELY_BEFORE && calls_later(doubt, line)))
            return line;
    }
    return 0;
}

/* The highest line that has code in the routine. */
static uint32_t last_line(const struct doubt *doubt) {
    uint32_t last = doubt->own->line;
    for (uint32_t next;
         (next = line_beside(doubt, AFTER, last) ?: line_beside(doubt, BEFORE, last));)
        last = next;
    return last;
}

static bool shares_line_with_other_callee(const struct doubt *doubt) {
    const char *first = NULL;
    array_each (call, &doubt->calls) {
        const char *callee = symbol_of(call);
        if (!callee || strncasecmp(callee, "mpi_", 4) != 0 ||
            line_at(doubt, call->address) != doubt->own->line)
            continue;
        if (first && strcmp(first, callee) != 0)
            return true;
        first = callee;
    }
    return false;
}

/* gfortran puts some calls on the line that opens their routine, or on the one that ends it. If the
 * routine was inlined, or ends in a tail call, its highest line may also be a real call's. Returns
 * whether the frame was changed. */
static bool widen(struct unit *unit, uint64_t address, struct debug_frame *frames, size_t count,
                  bool tail) {
    struct debug_frame *own = &frames[count - 1];
    struct doubt doubt = {unit, unit_function_at(unit, address), address, own, .depth = count - 1};
    if (!doubt.function || !unit_is_fortran(unit) || !own->line)
        return false;
    bool opens = own->line == own->declared_line;
    if (!opens && (line_beside(&doubt, AFTER, own->line) || line_beside(&doubt, BEFORE, own->line)))
        return false;
    list_calls(doubt.function, &doubt.calls, 0);
    bool widens = opens || (!tail && count == 1) || shares_line_with_other_callee(&doubt);
    if (widens) {
        uint32_t nearest = line_beside(&doubt, BEFORE, own->declared_line) ?: own->declared_line;
        uint32_t before = line_beside(&doubt, SURELY_BEFORE, own->declared_line);
        uint32_t after = line_beside(&doubt, AFTER, nearest) ?: last_line(&doubt);
        /* No code may follow the call, and DWARF does not tell where a routine ends. */
        own->line = after <= nearest           ? after
                    : before && before < after ? before
                                               : own->declared_line;
        own->last_line = after;
        own->address = address;
    }
    array_free(&doubt.calls);
    return widens;
}

static void add_path(struct search *search, size_t count, const char *callee, bool followed) {
    array_push(&search->paths, {memory_copy(search->frames, count * sizeof *search->frames), count,
                                callee, followed});
}

/* Adds a path for each tail call of the function at `start`, which the first `count` frames led
 * to. */
static void follow(struct search *search, uint64_t start, size_t count, size_t length) {
    struct object *object = search->object;
    for (size_t i = 0; i < length; i++)
        if (search->chain[i] == start)
            return;
    search->gave_up |= length == CHAIN_MAX || search->paths.count > JUMPS_MAX;
    if (search->gave_up)
        return;
    search->chain[length] = start;
    struct unit *unit = unit_at(object->info, start);
    call_array calls = {0};
    list_calls(unit_function_at(unit, start), &calls, 0);
    size_t known = search->paths.count;
    array_each (call, &calls) {
        if (!call->tail)
            continue;
        struct debug_frame *added = search->frames + count, inner[DEBUG_INFO_DEPTH_MAX];
        size_t more = object_frames(object, call->address ?: start, object->info->names, added);
        if ((search->gave_up |= count + more > DEBUG_INFO_DEPTH_MAX))
            break;
        uint64_t next = callee_start(object, unit, call);
        const char *callee = names_intern(object->info->names, symbol_of(call) ?: "");
        if (next && object_frames(object, next, object->info->names, inner))
            callee = inner->function;
        else if (strncasecmp(callee, "mpi_", 4) == 0)
            widen(unit, call->address, added, more, true);
        add_path(search, count + more, callee, next);
        if (next)
            follow(search, next, count + more, length + 1);
    }
    array_free(&calls);

    /* clang does not list calls of the C library's functions that it knows, such as malloc. */
    if (search->paths.count == known && unit_is_clangs(unit) && count < DEBUG_INFO_DEPTH_MAX) {
        struct debug_frame *own = search->frames + count;
        object_frames(object, start, object->info->names, own);
        own->file = own->declared_file;
        own->line = own->last_line = own->declared_line;
        add_path(search, count + 1, names_intern(object->info->names, ""), false);
    }
}

void call_paths_find(struct object *object, uint64_t address, const struct path_visitor *visitor) {
    struct unit *unit = object->info ? unit_at(object->info, address) : NULL;
    Dwarf_Die *function = unit ? unit_function_at(unit, address) : NULL;
    if (!function)
        return;
    call_array calls = {0};
    uint64_t start = 0;
    list_calls(function, &calls, 0);
    array_each (call, &calls)
        if (call->address == address && !call->tail)
            start = callee_start(object, unit, call);
    array_free(&calls);
    if (!start && !unit_is_fortran(unit))
        return;
    struct search search = {.object = object};
    size_t count = object_frames(object, address, object->info->names, search.frames);
    if (start)
        follow(&search, start, count, 0);
    else if (widen(unit, address, search.frames, count, false))
        add_path(&search, count, NULL, false);
    array_each (path, &search.paths) {
        if (!search.gave_up)
            visitor->visit(visitor->context, path->frames, path->count, path->callee,
                           path->followed);
        free(path->frames);
    }
    array_free(&search.paths);
}
