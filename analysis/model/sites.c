#include "analysis/model/sites.h"

struct site_key {
    const char *function, *file;
    uint64_t line, kind;
};

/* Templates and fortified wrappers are the library's too, though compiled into the program. */
static bool is_library(const struct function *function) {
    static const char *const objects[] = {"libc.so",      "libc-2.",   "ld-linux",  "ld-2.",
                                          "libm.so",      "libm-2.",   "libmvec",   "libpthread",
                                          "libstdc++.so", "libc++.so", "libc++abi", "libgfortran",
                                          "libquadmath.", NULL};
    static const char *const namespaces[] = {"std::", "__gnu_cxx::", NULL};
    const char *header = function->file ? strstr(function->file, "/include/") : NULL;
    return (function->dso && names_start_with_any(names_base(function->dso), objects)) ||
           names_start_with_any(function->name, namespaces) ||
           (header && (strstr(header, "/bits/") || strstr(header, "/c++/")));
}

/* The outermost frame is the entry point, which says less than the library's frames. */
uint32_t sites_trim(const struct stacks *stacks, uint32_t node) {
    const struct stack_node *nodes = stacks->nodes.items;
    for (uint32_t at = node; nodes[at].caller; at = nodes[at].caller)
        if (!is_library(nodes[at].place->function))
            return at;
    return node;
}

static struct site_key key_of(const struct place *place, uint64_t kind) {
    return (struct site_key){place->function->name, place->file, place->line, kind};
}

size_t sites_add(struct map *index, const struct place *place, uint64_t kind, bool *added) {
    struct site_key key = key_of(place, kind);
    return map_add(index, &key, sizeof key, added);
}

uint32_t *sites_heaviest(const struct map *index, const struct stacks *stacks,
                         const struct metric *metric) {
    uint32_t *heaviest = memory_zeroed(map_count(index), sizeof *heaviest);
    const struct weight *weights = metric->by_node.items;
    for (uint32_t node = 1; node < metric->by_node.count; node++) {
        if (weight_is_empty(weights[node]))
            continue;
        struct site_key key = key_of(stacks->nodes.items[node].place, 0);
        size_t site = map_find(index, &key, sizeof key);
        if (site != MAP_MISSING &&
            (!heaviest[site] || weights[node].value > weights[heaviest[site]].value))
            heaviest[site] = node;
    }
    return heaviest;
}
