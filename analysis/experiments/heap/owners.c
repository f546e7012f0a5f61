/* Tells the blocks that the C++ and MPI libraries allocate for themselves from the program's. */
#include "analysis/experiments/heap/heap.h"
#include "analysis/model/mpi_frames.h"

static bool is_in(const struct stack_node *node, const char *const *objects) {
    const char *dso = node->place ? node->place->function->dso : NULL;
    return dso && names_start_with_any(names_base(dso), objects);
}

/* The C++ library's constructors set a pool aside for exceptions, which by design is never freed.
 * If the library is linked statically, only the constructor's name tells. */
static bool is_start_of_cxx(const struct stack_node *nodes, uint32_t node) {
    static const char *const library[] = {"libstdc++.so", NULL};
    static const char *const loader[] = {"ld-linux", "ld-2.", NULL};
    uint32_t at = node;
    while (is_in(&nodes[at], library))
        at = nodes[at].caller;
    if (at != node && is_in(&nodes[at], loader))
        return true;
    for (at = node; at; at = nodes[at].caller)
        if (strstr(nodes[at].place->function->name, "eh_alloc.cc"))
            return true;
    return false;
}

/* Whether MPI is nearer on the stack than the program, which MPI may have called back. Programs
 * without MPI use the `helpers` too. Their constructors and threads have no caller in MPI. */
static bool is_inside_mpi(const struct stack_node *nodes, uint32_t node,
                          const struct process *process) {
    static const char *const helpers[] = {
        "libucs.",    "libucp.", "libuct",   "libucm",   "libfabric", "libhwloc", "libpsm",
        "libibverbs", "libnl-",  "libnuma.", "libudev.", "libze_",    NULL};
    bool in_helper = false;
    for (; nodes[node].caller; node = nodes[node].caller) {
        const char *dso = nodes[node].place->function->dso;
        if (mpi_frames_in_library(nodes[node].place->function))
            return true;
        if (dso && process->path && strcmp(dso, process->path) == 0)
            return false;
        in_helper |= is_in(&nodes[node], helpers);
    }
    return (node && mpi_frames_in_library(nodes[node].place->function)) ||
           (in_helper && process->rank >= 0);
}

void heap_inspect(struct stacks *stacks, uint32_t node, void *item) {
    struct heap_row *row = item;
    if (row->leaked_blocks && is_start_of_cxx(stacks->nodes.items, node))
        row->leaked_blocks = row->leaked_bytes = 0;
    row->in_mpi = is_inside_mpi(stacks->nodes.items, node, row->keys.process);
    row->mpi_leaked_bytes = row->in_mpi ? row->leaked_bytes : 0;
}
