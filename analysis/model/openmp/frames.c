#include "analysis/model/openmp/frames.h"

static const char names[][16] = {[OPENMP_RUNTIME] = "[OpenMP]",
                                 [OPENMP_WAIT] = "[OpenMP wait]",
                                 [OPENMP_IDLE] = "[OpenMP idle]"};

enum openmp_frame openmp_frame_of(const struct function *function) {
    enum openmp_frame kind = function->dso == names[OPENMP_RUNTIME] ? OPENMP_IDLE : OPENMP_NONE;
    while (kind && function->name != names[kind])
        kind--;
    return kind;
}

/* A worker that has no region to wait in is shown below the main program. */
uint32_t openmp_add_frame(struct stacks *stacks, uint32_t caller, unsigned activity) {
    const struct stack_node *nodes = stacks->nodes.items;
    enum openmp_frame kind = activity == FORMAT_ACTIVITY_WAIT   ? OPENMP_WAIT
                             : activity == FORMAT_ACTIVITY_IDLE ? OPENMP_IDLE
                                                                : OPENMP_RUNTIME;
    while (kind == OPENMP_IDLE && caller &&
           strcmp(nodes[caller].place->function->name, "main") != 0)
        caller = nodes[caller].caller;
    return stacks_add_named(stacks, caller, names[kind], names[OPENMP_RUNTIME]);
}

bool openmp_is_runtime(const char *path) {
    static const char *const files[] = {"libgomp.", "libgomp-", "libomp.",
                                        "libomp-",  "libiomp5", NULL};
    return path && names_start_with_any(names_base(path), files);
}

bool openmp_is_system(const char *path) {
    static const char *const files[] = {"libc.so", "libc-2.", "libpthread", "[vdso]", NULL};
    return path && names_start_with_any(names_base(path), files);
}
