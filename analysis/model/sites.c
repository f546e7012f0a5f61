#include "analysis/model/sites.h"

/* Templates and fortified wrappers count as library code, although they are compiled into the
 * program. */
static bool is_library(const struct function *function) {
    static const char *const objects[] = {"libc.so",      "libc-2.",   "ld-linux",  "ld-2.",
                                          "libm.so",      "libm-2.",   "libmvec",   "libpthread",
                                          "libstdc++.so", "libc++.so", "libc++abi", "libgfortran",
                                          "libquadmath.", "libasan.",  "libtsan.",  NULL};
    static const char *const namespaces[] = {"std::", "__gnu_cxx::", NULL};
    const char *header = function->file ? strstr(function->file, "/include/") : NULL;
    return (function->dso && names_start_with_any(names_base(function->dso), objects)) ||
           names_start_with_any(function->name, namespaces) ||
           (header && (strstr(header, "/bits/") || strstr(header, "/c++/")));
}

/* The outermost frame never counts as the program's own. It is only the entry point, and the
 * library's frames say more. */
uint32_t sites_trim(const struct stacks *stacks, uint32_t node) {
    const struct stack_node *nodes = stacks->nodes.items;
    for (uint32_t at = node; nodes[at].caller; at = nodes[at].caller)
        if (!is_library(nodes[at].place->function))
            return at;
    return node;
}
