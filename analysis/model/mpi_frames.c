#include "analysis/model/mpi_frames.h"

#include "format/mpi_calls.h"

static const char folded_object[] = "[MPI]";

bool mpi_frames_in_library(const struct function *function) {
    static const char *const objects[] = {
        "libmpi.",  "libmpi_", "libmpich", "libmpifort", "libmpicxx", "libopen-", "libopen_mpi",
        "libprrte", "libpmi",  "libmca_",  "mca_",       "pmix_mca",  "libompi",  NULL};
    return function->dso && names_start_with_any(names_base(function->dso), objects);
}

bool mpi_frames_is_folded(const struct place *place) {
    return place && place->function->dso == folded_object;
}

const char *mpi_frames_name(const struct function *function) {
    const char *name = function->short_name + (*function->short_name == 'P');
    return strncmp(name, "MPI_", 4) == 0 ? name : NULL;
}

/* Returns the name of the MPI call that a function implements, or NULL. */
static const char *call_of(const struct function *function) {
    const char *name = mpi_frames_name(function);
    return name ? mpi_call_name(mpi_call_find(name)) : NULL;
}

/* The node's caller must have been folded. Fortran's bindings have no name that the table of calls
 * knows, so a frame without a name takes that of the first call below it. */
static uint32_t fold_one(struct stacks *stacks, uint32_t node) {
    struct stack_node own = stacks->nodes.items[node];
    uint32_t folded_caller = stacks->folded.items[own.caller];
    struct stack_node above = stacks->nodes.items[folded_caller];
    const char *call = call_of(own.place->function);
    if (mpi_frames_is_folded(above.place))
        return call && above.place->function->name == folded_object
                   ? stacks_add_named(stacks, above.caller, call, folded_object)
                   : folded_caller;
    if (mpi_frames_is_folded(own.place) || !(call || mpi_frames_in_library(own.place->function)))
        return node;
    return stacks_add_named(stacks, own.caller, call ?: folded_object, folded_object);
}

uint32_t mpi_frames_fold(struct stacks *stacks, uint32_t node) {
    while (stacks->folded.count <= node) {
        uint32_t next = (uint32_t)stacks->folded.count;
        uint32_t folded = next ? fold_one(stacks, next) : 0;
        array_push(&stacks->folded, folded);
    }
    return stacks->folded.items[node];
}
