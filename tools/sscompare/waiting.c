#include "tools/sscompare/waiting.h"

#include "analysis/model/mpi_frames.h"
#include "analysis/model/openmp/frames.h"
#include "analysis/model/sites.h"

static bool lies_in(const struct place *place, const char *const *objects) {
    const char *dso = place->function->dso;
    return dso && names_start_with_any(names_base(dso), objects);
}

/* Without its callers, a sample is known to be MPI's only by the code that MPI spins in. */
static bool is_spinning_of_mpi(const struct place *place) {
    static const char *const networks[] = {"libucp.", "libucs.",    "libuct", "libfabric",
                                           "libpsm",  "libibverbs", "libmlx", NULL};
    return strstr(place->function->short_name, "sched_yield") || lies_in(place, networks);
}

static bool is_in_openmp(const struct stack_node *nodes, uint32_t node) {
    while (nodes[node].caller && sites_is_system(nodes[node].place->function))
        node = nodes[node].caller;
    const struct function *function = nodes[node].place->function;
    return openmp_frame_of(function) || openmp_is_runtime(function->dso);
}

enum activity waiting_classify(const struct metric *metric, uint32_t node,
                               const struct place **place) {
    static const char mpi[] = "[MPI]", openmp[] = "[OpenMP]";
    struct profile *profile = metric->results->profile;
    const struct stack_node *nodes = profile->stacks.nodes.items;
    if (mpi_frames_is_folded(nodes[node].place)) {
        *place = nodes[node].place;
        return ACTIVITY_MPI;
    }
    if (metric->stackless && process_started_mpi(profile->processes.items[0]) &&
        is_spinning_of_mpi(nodes[node].place)) {
        *place = symbols_named(profile->symbols, mpi, mpi, NULL, 0);
        return ACTIVITY_MPI;
    }
    if (!is_in_openmp(nodes, node))
        return ACTIVITY_WORK;
    *place = symbols_named(profile->symbols, openmp, openmp, NULL, 0);
    return ACTIVITY_OPENMP;
}
