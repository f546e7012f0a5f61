#include "libssrt/capture/mpi/binding.h"

#include "libssrt/capture/mpi/imports.h"
#include "libssrt/capture/mpi/stubs.h"
#include "libssrt/sdk/module.h"
#include "libssrt/sdk/signals.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* A family is a set of MPI libraries that share an ABI. It is recognised by `marker`, a symbol that
 * no later family defines. The libraries of the first two may have the last one's marker too. */
static struct family {
    const char *marker, *name, *part_name, *package;
    const struct mpi_part *part;
} families[] = {
    {"ompi_mpiext_init", "Open MPI", "openmpi", "libopenmpi-dev", NULL},
    {"MPIR_Dup_fn", "MPICH", "mpich", "libmpich-dev", NULL},
    {"MPI_Abi_get_version", "the standard ABI", "abi", "its part, ssrt_mpi_abi.so", NULL},
};

enum { FAMILY_COUNT = sizeof families / sizeof *families, TOOLS_MAX = 16, VISITS_KEPT = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool prepared;
static unsigned objects_at_start;
static unsigned self;         /* this module's position in the load order */
static struct object library; /* the MPI library; its `end` is 0 until it is found */
static const struct mpi_part *part;
static mpi_function targets[SLOT_COUNT];
static uintptr_t tools[TOOLS_MAX]; /* the start addresses of other tools that wrap MPI functions */

static void *library_function(const char *name) {
    return object_symbol(&library, name);
}

/* Finds a variable of the library. The search starts at the program, because if that has a copy of
 * the variable, the copy is the one in use. */
static void *variable(const char *name) {
    return objects_find(name, 0, NULL);
}

static bool belongs_to_mpi(const struct object *object) {
    static const char *const prefixes[] = {"libmpi.",  "libmpi_",  "libmpich", "libmpifort",
                                           "libmca_",  "mca_",     "libopen-", "libopen_mpi",
                                           "libhcoll", "ssrt_mpi", "libss."};
    const char *slash = strrchr(object->path, '/'), *name = slash ? slash + 1 : object->path;
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
            return true;
    for (size_t i = 0; i < TOOLS_MAX; i++)
        if (object->start == __atomic_load_n(&tools[i], __ATOMIC_RELAXED))
            return true;
    return object->start == library.start;
}

static struct code_range classify(uintptr_t address) {
    struct object object;
    if (!objects_at(address, &object))
        return (struct code_range){address, 1, false};
    return (struct code_range){object.start, object.end - object.start, belongs_to_mpi(&object)};
}

/* Signals are blocked while the lock is held. A handler may call MPI_Abort or MPI_Finalize, and
 * would then wait for a lock that its own thread holds. */
static uint64_t lock_without_signals(void) {
    uint64_t mask = signal_mask_change(SIG_SETMASK, UINT64_MAX);
    pthread_mutex_lock(&lock);
    return mask;
}

static void unlock(uint64_t mask) {
    pthread_mutex_unlock(&lock);
    signal_mask_change(SIG_SETMASK, mask);
}

static void redirect_imports(void) {
    uint64_t mask = lock_without_signals();
    imports_redirect(&library, self);
    unlock(mask);
}

static void redirect_imports_at(uintptr_t site) {
    static struct visit { uint64_t start, loads; } visits[VISITS_KEPT];
    static unsigned next;
    struct object object;
    if (!imports_needed(&library) || !objects_at(site, &object) ||
        object.position < objects_at_start)
        return;
    struct visit visit = {object.start, objects_loads()};
    uint64_t mask = lock_without_signals();
    if (!memmem(visits, sizeof visits, &visit, sizeof visit)) {
        visits[next++ % VISITS_KEPT] = visit;
        imports_redirect_in(&object, &library, self);
    }
    unlock(mask);
}

static struct mpi_host host = {
    .calls = stubs_calls,
    .targets = targets,
    .library_function = library_function,
    .variable = variable,
    .classify = classify,
    .redirect_imports = redirect_imports,
    .redirect_imports_at = redirect_imports_at,
};

void binding_prepare(unsigned depth, bool traces) {
    host.traces = traces;
    host.depth = depth;
    objects_at_start = objects_count();
    for (struct family *family = families; family < families + FAMILY_COUNT; family++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/ssrt_mpi_%s.so", ssrt_module_folder(), family->part_name);
        void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        family->part = handle ? dlsym(handle, "ssrt_mpi_part") : NULL;
        if (!family->part)
            dlerror();
    }
    prepared = true;
}

void binding_after_fork(void) {
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (part)
        part->after_fork();
}

static void start_part(void) {
    static const char outcome[] = "; the program runs on, but its MPI calls are not measured";
    const struct family *family = families;
    while (family < families + FAMILY_COUNT && !library_function(family->marker))
        family++;
    if (family == families + FAMILY_COUNT) {
        ssrt_warn(library.path,
                  " is neither Open MPI nor of the MPICH family, and lacks the standard ABI",
                  outcome);
        return;
    }
    host.family = family->name;
    if (!family->part) {
        ssrt_warn("this ssrt was built without support for ", family->name, " (install ",
                  family->package, ", or put its mpicc on the PATH, and build again)", outcome);
    } else if (!family->part->start(&host)) {
        ssrt_warn(library.path, " lacks functions of MPI 3.1", outcome);
    } else {
        part = family->part;
        stubs_handler = part->dispatch;
        imports_redirect(&library, self);
    }
}

/* Looks for the MPI library, and returns true if this call found it. The dummy MPI libraries of
 * serial builds have no PMPI_ names, so MPI_ is tried too. */
static bool find_library(void) {
    struct object own;
    if (library.end || !objects_at((uintptr_t)&library, &own))
        return false;
    self = own.position;
    if (!objects_find("PMPI_Comm_rank", self + 1, &library) &&
        !objects_find("MPI_Comm_rank", self + 1, &library))
        return false;
    if (prepared)
        start_part();
    return true;
}

static void note_tool(const struct object *object) {
    size_t i = 0;
    while (i < TOOLS_MAX && tools[i] && tools[i] != object->start)
        i++;
    if (i < TOOLS_MAX)
        __atomic_store_n(&tools[i], object->start, __ATOMIC_RELAXED);
}

/* Returns the next definition of a slot's name after ours, or NULL. */
static mpi_function find_target(unsigned slot, struct object *owner) {
    char name[STUBS_NAME_SIZE];
    stubs_name(slot, name);
    targets[slot] = (mpi_function)objects_find(name, self + 1, owner);
    if (targets[slot] && owner->start != library.start && slot % ENTRY_COUNT < ENTRY_FORTRAN)
        note_tool(owner);
    return targets[slot];
}

static mpi_function choose(unsigned slot, struct object *owner) {
    enum call_id call = slot / ENTRY_COUNT;
    enum entry entry = slot % ENTRY_COUNT;
    mpi_function target = find_target(slot, owner);
    if (!target || !part)
        return target;
    struct object other;
    bool direct = entry == ENTRY_PROFILING || (entry == ENTRY_C && owner->start == library.start &&
                                               find_target(slot_of(call, ENTRY_PROFILING), &other));
    return direct && part->wrappers[call] ? part->wrappers[call] : stubs_dispatcher;
}

static int answer_no(int *flag) {
    *flag = 0;
    return 0;
}

static int fail(void) {
    enum { OTHER_ERROR = 16 }; /* Open MPI's MPI_ERR_OTHER; an error in every library */
    return OTHER_ERROR;
}

/* Returns a function for a name that no library defines. The program found the name only because
 * this module exports it. */
static mpi_function fallback_for(unsigned slot) {
    static bool warned;
    if (slot % ENTRY_COUNT < ENTRY_FORTRAN &&
        (slot / ENTRY_COUNT == CALL_Initialized || slot / ENTRY_COUNT == CALL_Finalized))
        return (mpi_function)answer_no;
    char name[STUBS_NAME_SIZE];
    stubs_name(slot, name);
    if (prepared && !__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
        ssrt_warn("the program called ", name, ", which no loaded library defines; the call fails");
    return (mpi_function)fail;
}

/* Keeps an object loaded. Slots point into it permanently, so the program's dlclose must not unmap
 * it. */
static void pin(const struct object *object) {
    static uintptr_t last_pinned;
    if (object->position >= objects_at_start &&
        __atomic_exchange_n(&last_pinned, object->start, __ATOMIC_RELAXED) != object->start &&
        !dlopen(object->path, RTLD_LAZY | RTLD_NOLOAD))
        dlerror();
}

/* If there is no part for this library, sends the calls that libssrt must know about to libss's
 * hooks, as in the other experiments. That is not done for a library that was opened later with
 * dlopen, because the hooks might then find our own stub again. */
static mpi_function through_libss(unsigned slot, mpi_function target) {
    static const bool hooked[CALL_COUNT] = {
        [CALL_Init] = true,     [CALL_Init_thread] = true,      [CALL_Session_init] = true,
        [CALL_Finalize] = true, [CALL_Session_finalize] = true, [CALL_Pcontrol] = true,
        [CALL_Abort] = true};
    if (!hooked[slot / ENTRY_COUNT] || slot % ENTRY_COUNT >= ENTRY_FORTRAN ||
        library.position >= objects_at_start)
        return target;
    char name[STUBS_NAME_SIZE];
    stubs_name(slot, name);
    mpi_function hook = (mpi_function)dlvsym(RTLD_NEXT, name, "SSRT_MPI");
    if (!hook)
        dlerror();
    return hook ? hook : target;
}

mpi_function binding_resolve(unsigned slot) {
    int saved_errno = errno;
    ssrt_start();
    struct object owner;
    uint64_t mask = lock_without_signals(); /* signals stay blocked through pin() too */
    bool first = find_library();
    mpi_function function = choose(slot, &owner);
    pthread_mutex_unlock(&lock);
    if (first)
        pin(&library);
    if (function) {
        pin(&owner);
        function = part ? function : through_libss(slot, function);
        __atomic_store_n(&stubs_slots[slot], function, __ATOMIC_RELEASE);
    } else {
        function = fallback_for(slot);
    }
    signal_mask_change(SIG_SETMASK, mask);
    errno = saved_errno;
    return function;
}
