/* Finds the function that a hook stands in for. A process can hold several OpenMP runtimes, as
 * Python packages bring their own. Each call must go to the one that the calling object uses for
 * its other calls: a team that starts in the wrong one silently gives wrong results. */
#ifndef LIBSSRT_CAPTURE_OMP_RUNTIMES_H
#define LIBSSRT_CAPTURE_OMP_RUNTIMES_H

#include "libssrt/sdk/preloaded.h"

// clang-format off
#define OMP_REGIONS(X)                                                                             \
    X(GOMP_parallel) X(GOMP_parallel_sections) X(GOMP_parallel_reductions)                         \
    X(GOMP_parallel_loop_static) X(GOMP_parallel_loop_dynamic) X(GOMP_parallel_loop_guided)        \
    X(GOMP_parallel_loop_runtime) X(GOMP_parallel_loop_nonmonotonic_dynamic)                       \
    X(GOMP_parallel_loop_nonmonotonic_guided) X(GOMP_parallel_loop_nonmonotonic_runtime)           \
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime)

/* gcc before 4.9 calls one of these, then the region's code, and then GOMP_parallel_end. */
#define OMP_REGION_STARTS(X)                                                                       \
    X(GOMP_parallel_start) X(GOMP_parallel_sections_start) X(GOMP_parallel_loop_static_start)      \
    X(GOMP_parallel_loop_dynamic_start) X(GOMP_parallel_loop_guided_start)                         \
    X(GOMP_parallel_loop_runtime_start)

#define OMP_BARRIERS(X)                                                                            \
    X(GOMP_barrier) X(GOMP_barrier_cancel) X(GOMP_loop_end) X(GOMP_loop_end_cancel)                \
    X(GOMP_sections_end) X(GOMP_sections_end_cancel) X(GOMP_single_copy_start)                     \
    X(GOMP_single_copy_end) X(GOMP_workshare_task_reduction_unregister)

#define OMP_TASKWAITS(X) X(GOMP_taskwait) X(GOMP_taskwait_depend) X(GOMP_taskgroup_end)
#define OMP_TASKLOOPS(X) X(GOMP_taskloop) X(GOMP_taskloop_ull)
#define OMP_ORDERED(X) X(GOMP_ordered_start) X(GOMP_doacross_wait) X(GOMP_doacross_ull_wait)

/* The names that end in an underscore are Fortran's. */
#define OMP_LOCKS(X) X(omp_set_lock) X(omp_set_lock_) X(omp_set_nest_lock) X(omp_set_nest_lock_)
#define OMP_LOCK_TESTS(X)                                                                          \
    X(omp_test_lock) X(omp_test_lock_) X(omp_test_nest_lock) X(omp_test_nest_lock_)

/* The functions that start a region follow one another, from __kmpc_fork_call on. */
#define OMP_FUNCTIONS(X)                                                                           \
    X(omp_get_thread_num) X(omp_get_num_threads) X(__kmpc_global_thread_num) X(__kmpc_fork_call)   \
    OMP_REGIONS(X) OMP_REGION_STARTS(X) OMP_BARRIERS(X) OMP_TASKWAITS(X) OMP_TASKLOOPS(X)          \
    OMP_ORDERED(X) OMP_LOCKS(X) OMP_LOCK_TESTS(X)                                                  \
    X(GOMP_parallel_end) X(GOMP_task) X(GOMP_critical_start) X(GOMP_critical_name_start)           \
    X(GOMP_atomic_start)
// clang-format on

enum omp_function { OMP_FUNCTIONS(NEXT_INDEX) OMP_FUNCTION_COUNT };

/* It lives until the process ends. A function that no loaded object defines is NULL. */
struct omp_runtime {
    void *functions[OMP_FUNCTION_COUNT];
    bool has_ompt; /* it is LLVM's or Intel's, which also serve the calls of gcc's code */
};

/* The address of the region's or task's function that this module is running on the thread. */
extern SSRT_THREAD_LOCAL uintptr_t omp_running;

/* Returns the runtime to which the code at `address` would have made the call. */
const struct omp_runtime *omp_runtime_of(enum omp_function function, uintptr_t address);

/* Whether the address lies in this module. */
bool omp_is_own_code(uintptr_t address);

#endif
