/* A library's constructor may run a region while it holds the loader's lock, so that a worker
 * cannot call dlsym. The search therefore reads the objects' symbols itself. */
#include "libssrt/capture/omp/runtimes.h"

#include "libssrt/sdk/arch/stubs.h"
#include "libssrt/sdk/objects.h"

#include <string.h>

/* The runtime of one calling object. Only `dlcloses` changes once it is in the list. */
struct binding {
    struct binding *next;
    uint64_t dlcloses; /* ssrt_dlclose_count when it was last found to be right */
    uintptr_t start, end;
    struct omp_runtime runtime;
};

static const char function_names[][48] = {OMP_FUNCTIONS(NEXT_NAME)};
static struct binding *bindings;
struct omp_runtime omp_global_runtime;

__attribute__((constructor)) static void find_global_runtime(void) {
    static bool tried;
    if (__atomic_load_n(&tried, __ATOMIC_ACQUIRE))
        return;
    int error = errno;
    ssrt_thread_in_runtime++;
    if (dlsym(RTLD_NEXT, "GOMP_parallel") || dlsym(RTLD_NEXT, "omp_set_lock")) {
        /* If libgomp is ahead of LLVM's runtime, it serves gcc's code. */
        void *gnu = next_find("GOMP_parallel"), *llvm = next_find("__kmpc_fork_call");
        omp_global_runtime.has_ompt =
            llvm && preloaded_same_object((uintptr_t)gnu, (uintptr_t)llvm);
        for (size_t i = 0; i < OMP_FUNCTION_COUNT; i++)
            __atomic_store_n(&omp_global_runtime.functions[i], next_find(function_names[i]),
                             __ATOMIC_RELEASE);
    }
    dlerror();
    ssrt_thread_in_runtime--;
    errno = error;
    __atomic_store_n(&tried, true, __ATOMIC_RELEASE);
}

static bool is_runtime(const struct object *object) {
    return object_symbol(object, "omp_get_thread_num");
}

/* Finds the runtime to which the loader has bound any of the object's other OpenMP calls. */
static bool find_by_imports(const struct object *caller, struct object *runtime) {
    for (unsigned i = 0; caller->symbols && caller->strings && i < 2; i++) {
        const struct relocations *list = &caller->relocations[i];
        for (size_t at = 0; list->first && at < list->size / sizeof *list->first; at++) {
            const ElfW(Rela) *import = &list->first[at];
            const char *name =
                caller->strings + caller->symbols[ELF64_R_SYM(import->r_info)].st_name;
            if (arch_is_import(import) &&
                (!strncmp(name, "omp_", 4) || !strncmp(name, "GOMP_", 5) ||
                 !strncmp(name, "__kmpc_", 7)) &&
                objects_at(*(const uintptr_t *)(caller->bias + import->r_offset), runtime) &&
                is_runtime(runtime))
                return true;
        }
    }
    return false;
}

struct census {
    const char *name;
    unsigned count;
    struct object first;
};

static bool count_runtime(const struct object *object, void *context) {
    struct census *census = context;
    if (!omp_is_own_code(object->start) && object_symbol(object, census->name) && !census->count++)
        census->first = *object;
    return false;
}

/* Asks where the loader would bind a call that the object has not made yet. */
static uintptr_t ask_loader(const struct object *caller, const char *name) {
    int error = errno;
    ssrt_thread_in_runtime++;
    void *function = dlsym(RTLD_NEXT, name);
    void *handle = function ? NULL : dlopen(caller->path, RTLD_LAZY | RTLD_NOLOAD);
    if (handle) {
        function = dlsym(handle, name);
        dlclose(handle);
    }
    dlerror();
    ssrt_thread_in_runtime--;
    errno = error;
    return (uintptr_t)function;
}

static bool find_runtime(const struct object *caller, const char *name, struct object *runtime) {
    *runtime = *caller;
    if (is_runtime(caller) && object_symbol(caller, name))
        return true;
    if (find_by_imports(caller, runtime) && object_symbol(runtime, name))
        return true;
    struct census census = {.name = name};
    objects_each(count_runtime, &census);
    uintptr_t function = census.count > 1 && caller->path ? ask_loader(caller, name) : 0;
    if (!function || omp_is_own_code(function) || !objects_at(function, runtime))
        *runtime = census.first;
    return census.count;
}

static const struct omp_runtime *keep(const struct binding *found) {
    struct binding *first = __atomic_load_n(&bindings, __ATOMIC_ACQUIRE);
    for (struct binding *known = first; known; known = known->next)
        if (known->start == found->start && known->end == found->end &&
            !memcmp(known->runtime.functions, found->runtime.functions,
                    sizeof found->runtime.functions)) {
            __atomic_store_n(&known->dlcloses, found->dlcloses, __ATOMIC_RELAXED);
            return &known->runtime;
        }
    struct binding *added = ssrt_map(sizeof *added);
    if (!added) {
        static SSRT_THREAD_LOCAL struct omp_runtime without_memory;
        without_memory = found->runtime;
        return &without_memory;
    }
    *added = *found;
    added->next = first;
    while (!__atomic_compare_exchange_n(&bindings, &added->next, added, true, __ATOMIC_RELEASE,
                                        __ATOMIC_ACQUIRE))
        continue;
    return &added->runtime;
}

const struct omp_runtime *omp_runtime_find(enum omp_function function, uintptr_t address) {
    uint64_t dlcloses = __atomic_load_n(&ssrt_dlclose_count, __ATOMIC_RELAXED);
    for (const struct binding *known = __atomic_load_n(&bindings, __ATOMIC_ACQUIRE); known;
         known = known->next)
        if (address >= known->start && address < known->end && known->runtime.functions[function] &&
            __atomic_load_n(&known->dlcloses, __ATOMIC_RELAXED) == dlcloses)
            return &known->runtime;

    find_global_runtime();
    struct object caller, runtime;
    if (omp_global_runtime.functions[function])
        return &omp_global_runtime;
    if (!objects_at(address, &caller))
        caller = (struct object){.start = address, .end = address + 1}; /* generated code */
    if (!find_runtime(&caller, function_names[function], &runtime))
        return &omp_global_runtime;
    struct binding found = {.dlcloses = dlcloses, .start = caller.start, .end = caller.end};
    for (size_t i = 0; i < OMP_FUNCTION_COUNT; i++)
        found.runtime.functions[i] = object_symbol(&runtime, function_names[i]);
    found.runtime.has_ompt = found.runtime.functions[NEXT___kmpc_fork_call];
    return keep(&found);
}
