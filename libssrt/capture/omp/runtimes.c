/* A library's constructor may run a region while it holds the loader's lock, so that a worker
 * cannot call dlsym. The search therefore reads the objects' symbols itself. */
#include "libssrt/capture/omp/runtimes.h"

#include "libssrt/sdk/objects.h"

#include <string.h>

/* The runtime that was chosen for one calling object. Only `dlcloses` changes once it is in the
 * list. */
struct choice {
    struct choice *next;
    uint64_t dlcloses; /* ssrt_dlclose_count when it was last found to be right */
    uintptr_t start, end;
    bool uses_openmp; /* if not, its calls were made by a function that ended with a jump */
    struct omp_runtime runtime;
};

static const char function_names[][48] = {OMP_FUNCTIONS(NEXT_NAME)};
static struct choice *choices;

/* The next definitions among the objects that were loaded with the program. */
static void *global_functions[OMP_FUNCTION_COUNT];
static bool is_wrapper[OMP_FUNCTION_COUNT]; /* it is another tool's, and not a runtime's */

static const struct omp_runtime no_runtime;
SSRT_THREAD_LOCAL uintptr_t omp_running;

/* Returns what the loader would bind a name to now, were it not for this module. */
static void *ask_loader(const char *name, void *(*find)(const char *)) {
    int error = errno;
    ssrt_thread_in_runtime++;
    void *function = find ? find(name) : dlsym(RTLD_NEXT, name);
    dlerror();
    ssrt_thread_in_runtime--;
    errno = error;
    return function;
}

static bool is_runtime(const struct object *object) {
    return object_symbol(object, "omp_get_thread_num");
}

__attribute__((constructor)) static void find_global_functions(void) {
    static bool tried;
    if (__atomic_load_n(&tried, __ATOMIC_ACQUIRE))
        return;
    if (ask_loader("GOMP_parallel", NULL) || ask_loader("omp_set_lock", NULL))
        for (size_t i = 0; i < OMP_FUNCTION_COUNT; i++) {
            struct object owner;
            global_functions[i] = ask_loader(function_names[i], next_find);
            is_wrapper[i] =
                objects_at((uintptr_t)global_functions[i], &owner) && !is_runtime(&owner);
        }
    __atomic_store_n(&tried, true, __ATOMIC_RELEASE);
}

bool omp_is_own_code(uintptr_t address) {
    extern const char module_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
    return address >= (uintptr_t)module_start && address < (uintptr_t)&choices; /* data follows */
}

/* Returns the target of any of the object's OpenMP calls that the loader has bound to a runtime. An
 * object with code from gcc and from clang may have libgomp for all but its __kmpc_ calls. */
static void *bound_import(const struct object *caller, bool of_kmpc, bool *uses_openmp) {
    const ElfW(Rela) * import;
    const char *name;
    for (size_t at = 0; (import = object_next_import(caller, &at, &name));) {
        bool is_kmpc = !strncmp(name, "__kmpc_", 7);
        if (!is_kmpc && strncmp(name, "omp_", 4) != 0 && strncmp(name, "GOMP_", 5) != 0)
            continue;
        *uses_openmp = true;
        void *target = *(void *const *)(caller->bias + import->r_offset);
        struct object owner;
        if (is_kmpc == of_kmpc && objects_at((uintptr_t)target, &owner) && is_runtime(&owner))
            return target;
    }
    return NULL;
}

/* The loaded objects that define a function. */
struct census {
    const struct object *caller;
    const char *name;
    unsigned count;
    void *first;
    void *needed;      /* the definition in one that the caller was linked with, or NULL */
    bool needs_libomp; /* that one is not libgomp, so the caller asks for versions that libgomp
                          lacks */
};

static bool count_definition(const struct object *object, void *context) {
    struct census *census = context;
    void *function = omp_is_own_code(object->start) ? NULL : object_symbol(object, census->name);
    if (!function)
        return false;
    census->first = census->count++ ? census->first : function;
    const char *slash = strrchr(object->path, '/'), *file = slash ? slash + 1 : object->path;
    for (const ElfW(Dyn) *entry = census->caller->dynamic; entry && entry->d_tag != DT_NULL;
         entry++)
        if (entry->d_tag == DT_NEEDED && !census->needed &&
            !strcmp(census->caller->strings + entry->d_un.d_val, file)) {
            census->needed = function;
            census->needs_libomp =
                strncmp(file, "libgomp", 7) != 0 && object_symbol(object, "__kmpc_fork_call");
        }
    return false;
}

static bool defines(const void *address, const char *name, struct object *owner) {
    return address && objects_at((uintptr_t)address, owner) && object_symbol(owner, name);
}

/* Without a bound call to go by, this follows the loader: the global scope comes first, and then
 * the caller's own libraries. Only the loader knows what has joined the global scope since the
 * start. It is asked only at the start of a region, which is rarely on a worker. */
static bool find_runtime(const struct object *caller, enum omp_function function, bool *uses_openmp,
                         struct object *runtime) {
    const char *name = function_names[function];
    if (is_runtime(caller) && defines((void *)caller->start, name, runtime))
        return *uses_openmp = true;
    if (defines(bound_import(caller, function == NEXT___kmpc_fork_call, uses_openmp), name,
                runtime))
        return true;
    struct census census = {caller, name, .count = 0};
    objects_each(count_definition, &census);
    enum omp_function telling = census.needs_libomp                 ? NEXT___kmpc_fork_call
                                : function == NEXT___kmpc_fork_call ? function
                                                                    : NEXT_omp_get_thread_num;
    void *global = global_functions[telling];
    if (!global && census.count > 1 && function >= NEXT___kmpc_fork_call &&
        function <= NEXT_GOMP_parallel_loop_runtime_start)
        global = ask_loader(function_names[telling], NULL);
    return defines(global, name, runtime) || defines(census.needed, name, runtime) ||
           defines(census.first, name, runtime);
}

static const struct choice *keep(const struct choice *found) {
    struct choice *first = __atomic_load_n(&choices, __ATOMIC_ACQUIRE);
    for (struct choice *known = first; known; known = known->next)
        if (known->start == found->start && known->end == found->end &&
            known->uses_openmp == found->uses_openmp &&
            !memcmp(known->runtime.functions, found->runtime.functions,
                    sizeof found->runtime.functions)) {
            __atomic_store_n(&known->dlcloses, found->dlcloses, __ATOMIC_RELAXED);
            return known;
        }
    struct choice *added = ssrt_map(sizeof *added);
    if (!added) {
        static SSRT_THREAD_LOCAL struct choice without_memory;
        without_memory = *found;
        return &without_memory;
    }
    *added = *found;
    added->next = first;
    while (!__atomic_compare_exchange_n(&choices, &added->next, added, true, __ATOMIC_RELEASE,
                                        __ATOMIC_ACQUIRE))
        continue;
    return added;
}

/* Another tool's wrapper of a function stays in the chain. */
__attribute__((noinline)) static const struct choice *
make_choice(enum omp_function function, uintptr_t address, uint64_t dlcloses) {
    find_global_functions();
    struct object caller, runtime;
    if (!objects_at(address, &caller))
        caller = (struct object){.start = address, .end = address + 1}; /* generated code */
    struct choice found = {.dlcloses = dlcloses, .start = caller.start, .end = caller.end};
    if (!find_runtime(&caller, function, &found.uses_openmp, &runtime))
        return NULL;
    /* A choice for __kmpc_fork_call serves no other hook, and no other choice serves that one. */
    for (size_t i = 0; i < OMP_FUNCTION_COUNT; i++)
        if (i < NEXT___kmpc_fork_call ||
            (i == NEXT___kmpc_fork_call) == (function == NEXT___kmpc_fork_call))
            found.runtime.functions[i] =
                is_wrapper[i] ? global_functions[i] : object_symbol(&runtime, function_names[i]);
    found.runtime.has_ompt = object_symbol(&runtime, "__kmpc_fork_call");
    return keep(&found);
}

static const struct choice *choice_for(enum omp_function function, uintptr_t address) {
    uint64_t dlcloses = __atomic_load_n(&ssrt_dlclose_count, __ATOMIC_RELAXED);
    for (const struct choice *known = __atomic_load_n(&choices, __ATOMIC_ACQUIRE); known;
         known = known->next)
        if (address >= known->start && address < known->end && known->runtime.functions[function] &&
            __atomic_load_n(&known->dlcloses, __ATOMIC_RELAXED) == dlcloses)
            return known;
    return make_choice(function, address, dlcloses);
}

const struct omp_runtime *omp_runtime_of(enum omp_function function, uintptr_t address) {
    const struct choice *choice = choice_for(function, address);
    if (choice && !SSRT_LIKELY(choice->uses_openmp) && omp_running)
        choice = choice_for(function, omp_running);
    return choice ? &choice->runtime : &no_runtime;
}
