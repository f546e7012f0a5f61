/* Replaces libgomp's functions that create tasks. libgomp runs a task while a thread waits, so that
 * time must be told apart. libgomp copies a task's data and writes into it, so the data is left
 * alone. Instead, each task function gets a stub of its own, which libgomp runs in its place. */
#include "libssrt/capture/omp/hooks.h"
#include "libssrt/sdk/arch/stubs.h"

#define TASK_STUBS 2048
#define TEXT(number) #number
#define REPEAT(count) ".rept " TEXT(count) "\n"

// clang-format off
__asm__(ARCH_STUBS_BEGIN("task_stubs") REPEAT(TASK_STUBS) ARCH_STUB("task_targets", "") ".endr\n"
        ARCH_STUBS_END
        ARCH_DISPATCHER("task_dispatcher", "task_handler"));
// clang-format on

extern const char task_stubs[] __attribute__((visibility("hidden")));
__attribute__((visibility("hidden"))) void task_dispatcher(void);

__attribute__((used)) void (*task_targets[TASK_STUBS])(void);
static uintptr_t task_functions[TASK_STUBS];

static uintptr_t run_task(unsigned stub, struct arch_arguments *arguments) {
    uintptr_t function = __atomic_load_n(&task_functions[stub], __ATOMIC_RELAXED);
    uintptr_t outer = omp_running;
    struct omp_thread *own = omp_thread(function);
    uint64_t interrupted = own ? omp_interrupt(own) : 0;
    omp_running = function + 1;
    ((void (*)(uintptr_t))function)(arch_argument(arguments, 0));
    omp_running = outer;
    if (interrupted && (own = omp_thread(function)))
        omp_resume(own, interrupted);
    return 0;
}

__attribute__((used)) uintptr_t (*task_handler)(unsigned, struct arch_arguments *) = run_task;

uintptr_t omp_stub_of(uintptr_t function) {
    enum { PROBES_MAX = 64 };
    for (uint32_t first = ssrt_table_hash(function, 0), at = first; at < first + PROBES_MAX; at++) {
        uint32_t stub = at % TASK_STUBS;
        uintptr_t known = __atomic_load_n(&task_functions[stub], __ATOMIC_RELAXED);
        if (!known && __atomic_compare_exchange_n(&task_functions[stub], &known, function, false,
                                                  __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            known = function;
        if (known != function)
            continue;
        if (!__atomic_load_n(&task_targets[stub], __ATOMIC_RELAXED))
            __atomic_store_n(&task_targets[stub], task_dispatcher, __ATOMIC_RELAXED);
        return (uintptr_t)task_stubs + (uintptr_t)stub * ARCH_STUB_SIZE;
    }
    static bool warned;
    if (omp_thread(function) && !__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
        ssrt_warn("the program has too many task directives; the time in some tasks counts as "
                  "waiting");
    return function;
}

/* A taskloop also waits for its tasks. */
static long create_tasks(struct omp_call *call, bool waits) {
    uintptr_t function = (uintptr_t)call->arguments[0];
    const struct omp_runtime *runtime = omp_runtime_of(call->function, function);
    struct omp_thread *own = runtime->has_ompt ? NULL : omp_thread(call->caller);
    if (own && own->depth)
        call->arguments[0] = (long)omp_stub_of(function);
    return waits ? omp_wait_in(runtime, call, FORMAT_OMP_TASKWAIT, 0) : omp_pass_on(runtime, call);
}

#define TASKLOOP(name) OMP_HOOK(name, create_tasks, true)
OMP_TASKLOOPS(TASKLOOP)
OMP_HOOK(GOMP_task, create_tasks, false)
