#include "analysis/model/sites.h"

#include "analysis/model/openmp/frames.h"
#include "analysis/model/python/frames.h"

#include <strings.h>

bool sites_is_library(const struct function *function) {
    static const char *const objects[] = {"libc.so",      "libc-2.",   "ld-linux",  "ld-2.",
                                          "libm.so",      "libm-2.",   "libmvec",   "libpthread",
                                          "libstdc++.so", "libc++.so", "libc++abi", "libgfortran",
                                          "libquadmath.", "libasan.",  "libtsan.",  NULL};
    static const char *const namespaces[] = {"std::", "__gnu_cxx::", NULL};
    if (function->is_python)
        return function->owner == PYTHON_LIBRARY;
    const char *header = function->file ? strstr(function->file, "/include/") : NULL;
    return openmp_frame_of(function) ||
           (function->dso && names_start_with_any(names_base(function->dso), objects)) ||
           names_start_with_any(function->name, namespaces) ||
           (header && (strstr(header, "/bits/") || strstr(header, "/c++/")));
}

bool sites_is_system(const struct function *function) {
    return openmp_is_system(function->dso);
}

bool sites_is_openmp(const struct function *function) {
    return openmp_is_runtime(function->dso);
}

/* The outermost frame never counts as the program's own. It is only the entry point, and the
 * library's frames say more. */
uint32_t sites_trim(const struct stacks *stacks, uint32_t node) {
    uint32_t site = python_site(stacks, node);
    if (site)
        return site;
    const struct stack_node *nodes = stacks->nodes.items;
    for (uint32_t at = node; nodes[at].caller; at = nodes[at].caller)
        if (!sites_is_library(nodes[at].place->function))
            return at;
    return node;
}

/* Fortran's bindings spell MPI_Send as mpi_send_ or mpi_send_f08_. */
static bool leads_to(const struct call_path *path, const char *callee) {
    size_t length = callee ? strlen(callee) : 0;
    if (!callee || !path->callee || strncasecmp(path->callee, callee, length) != 0)
        return false;
    const char *rest = path->callee + length;
    return !*rest || strcmp(rest, "_") == 0 || strncmp(rest, "_f08", 4) == 0;
}

/* A call may have gone on through any of several chains of tail calls. Only the start that they all
 * share is certain: the first `count` places of `path`. The paths may leave the last of those
 * functions at different lines, from `line` to `last_line`. */
struct agreement {
    const struct call_path *path;
    size_t count;
    uint32_t line, last_line;
};

static void cut_at(struct agreement *agreed, size_t count) {
    const struct place *last = agreed->path->places[count - 1];
    *agreed = (struct agreement){agreed->path, count, last->line, last->last_line ?: last->line};
}

static void agree(struct agreement *agreed, const struct call_path *path) {
    if (!agreed->path) {
        agreed->path = path;
        cut_at(agreed, path->count);
    }
    const struct place **known = agreed->path->places;
    size_t at = 0;
    while (at + 1 < agreed->count && at + 1 < path->count && known[at] == path->places[at] &&
           known[at + 1]->function == path->places[at + 1]->function)
        at++;
    if (at + 1 < agreed->count)
        cut_at(agreed, at + 1);
    const struct place *place = path->places[at];
    uint32_t last_line = place->last_line ?: place->line;
    if (place->line && (!agreed->line || place->line < agreed->line))
        agreed->line = place->line;
    if (last_line > agreed->last_line)
        agreed->last_line = last_line;
}

/* Only a path that ends in a jump to the callee can have been taken. If there is none, the callee
 * was reached through a pointer or through another library. Then any path counts whose last jump
 * could not be followed. */
static struct agreement choose(const struct call_path *paths, size_t count, const char *callee,
                               bool is_mpi) {
    struct agreement named = {0}, leaving = {0};
    for (const struct call_path *path = paths; path < paths + count; path++)
        if (path->callee ? leads_to(path, callee) : is_mpi)
            agree(&named, path);
        else if (path->callee && !path->followed)
            agree(&leaving, path);
    return named.path ? named : leaving;
}

uint32_t sites_import(struct stacks *stacks, struct file_data *data, uint32_t stream, uint64_t id,
                      const char *call) {
    uint32_t node = stacks_import_id(stacks, data, stream, id);
    uint32_t site = call ? node : sites_trim(stacks, node);
    if (stacks->nodes.items[site].place->function->is_python)
        return site;
    /* Find the file's frame that holds the site. Tail calls would have come just below it. */
    const struct file_frame *frame = file_data_frame(data, stream, id), *caller = NULL;
    while (frame &&
           (caller = frame->caller ? file_data_frame(data, stream, frame->caller) : NULL) &&
           caller->node >= site)
        frame = caller;
    size_t count = 0, own;
    struct object *object = frame ? stacks_object(stacks, data, frame) : NULL;
    const struct call_path *paths =
        object ? symbols_paths(stacks->symbols, object, frame->address, &count) : NULL;
    if (!count)
        return site;

    /* If the frame's own call leads to the next function on the stack, no frame is missing. */
    const struct stack_node *nodes = stacks->nodes.items;
    const struct place *const *places =
        symbols_resolve(stacks->symbols, object, frame->address, &own);
    const struct function *callee = NULL;
    for (; node > frame->node; node = nodes[node].caller)
        callee = nodes[node].place->function;
    bool direct = paths->count > own && paths->places[own]->function == callee;
    struct agreement agreed = choose(paths, count, callee ? callee->short_name : call, call);
    if (direct || !agreed.path || nodes[frame->node].place != places[own - 1])
        return site;

    /* Rebuild the end of the stack from the places that are certain. */
    node = caller ? caller->node : 0;
    for (size_t i = 0; i + 1 < agreed.count; i++)
        node = stacks_add(stacks, node, agreed.path->places[i]);
    const struct place *last = agreed.path->places[agreed.count - 1];
    if (agreed.line != last->line || agreed.last_line != (last->last_line ?: last->line))
        last = symbols_between(stacks->symbols, last, agreed.line, agreed.last_line);
    node = stacks_add(stacks, node, last);
    return call ? node : sites_trim(stacks, node);
}
