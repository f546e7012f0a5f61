/* Follows LLVM's and Intel's runtime through OMPT, OpenMP's interface for tools. The types and
 * numbers are those of the OpenMP 5.1 specification, so the build needs no omp-tools.h. */
#include "libssrt/capture/omp/hooks.h"
#include "libssrt/capture/omp/locks.h"
#include "libssrt/sdk/arch/stubs.h"
#include "libssrt/sdk/objects.h"
#include "settings/values.h"

#include <string.h>
#include <unistd.h>

enum {
    ON_PARALLEL_BEGIN = 3,
    ON_PARALLEL_END = 4,
    ON_TASK_SCHEDULE = 6,
    ON_IMPLICIT_TASK = 7,
    ON_SYNC_REGION_WAIT = 16,
    ON_MUTEX_ACQUIRE = 26,
    ON_MUTEX_ACQUIRED = 27,
};
enum { SCOPE_BEGIN = 1, TASK_INITIAL = 1, PARALLEL_LEAGUE = 0x40000000 };
enum { SYNC_IMPLICIT = 2, SYNC_TASKWAIT = 5, SYNC_TASKGROUP = 6, SYNC_CLOSING = 9 };
enum { TASK_COMPLETE = 1, TASK_CANCEL = 3 };
enum { MUTEX_CRITICAL = 5, MUTEX_ORDERED = 7 };

union ompt_data {
    uint64_t value;
    void *pointer;
};

typedef void (*ompt_function)(void);
typedef ompt_function (*ompt_lookup)(const char *name);

struct ompt_tool {
    int (*initialize)(ompt_lookup lookup, int device, union ompt_data *data);
    void (*finalize)(union ompt_data *data);
    union ompt_data data;
};

typedef struct ompt_tool *ompt_starter(unsigned version, const char *runtime);

static enum omp_family family;
static bool is_active;
static struct object runtime_object; /* zeroed if the runtime is linked into the program */

#define OWN omp_thread((uintptr_t)&family)

/* Where the program made the call that is being reported. If its last call was a jump, the code
 * pointer is not the program's, and only the region is known. */
static uintptr_t take_address(struct omp_thread *own, const void *code) {
    uintptr_t address = own->next_address ?: (uintptr_t)code;
    own->next_address = 0;
    if (address && !object_holds(&runtime_object, address) && !omp_is_own_code(address))
        return address;
    return own->depth ? own->levels[own->depth - 1].address : 0;
}

/* The runtime opens some regions for itself, such as that of its hidden helper threads. */
static void on_parallel_begin(union ompt_data *task, const void *frame, union ompt_data *parallel,
                              unsigned requested, int flags, const void *code) {
    (void)task, (void)frame, (void)requested;
    struct omp_thread *own = OWN;
    parallel->pointer = NULL;
    if (!own || flags & PARALLEL_LEAGUE)
        return;
    uintptr_t address = own->next_address ?: (uintptr_t)code;
    own->next_address = 0;
    parallel->pointer =
        omp_open(own,
                 &(struct omp_team){.address = object_holds(&runtime_object, address) ? 0 : address,
                                    .data = (void *)code},
                 family, PRELOADED_CALLER);
}

static void on_parallel_end(union ompt_data *parallel, union ompt_data *task, int flags,
                            const void *code) {
    (void)parallel, (void)task, (void)code;
    struct omp_thread *own = OWN;
    if (own && !(flags & PARALLEL_LEAGUE))
        omp_close(own);
}

/* A worker hears of the end only when its next region starts. Its body has ended by then. */
static void on_implicit_task(int scope, union ompt_data *parallel, union ompt_data *task,
                             unsigned size, unsigned number, int flags) {
    struct omp_thread *own = flags & TASK_INITIAL ? NULL : OWN;
    if (own && scope != SCOPE_BEGIN) {
        omp_end_body(own);
    } else if (own && parallel && parallel->pointer) {
        task->value = 0;
        omp_begin_body(own, parallel->pointer, number, size);
    }
}

/* Older runtimes call every implicit barrier the same. The closing one has the region's own code
 * pointer on the thread that opened it, and none on the others. */
static bool is_closing(struct omp_thread *own, int kind, const void *code) {
    const struct omp_team *team = omp_own_team(own);
    return kind == SYNC_CLOSING ||
           (kind == SYNC_IMPLICIT && !own->next_address && (!code || (team && code == team->data)));
}

static void on_sync_region_wait(int kind, int scope, union ompt_data *parallel,
                                union ompt_data *task, const void *code) {
    (void)parallel, (void)task;
    struct omp_thread *own = OWN;
    bool for_tasks = kind == SYNC_TASKWAIT || kind == SYNC_TASKGROUP;
    if (own && scope != SCOPE_BEGIN)
        omp_end_wait(own, ssrt_ticks(), 0);
    else if (own && is_closing(own, kind, code))
        omp_end_body(own);
    else if (own)
        omp_begin_wait(own, for_tasks ? FORMAT_OMP_TASKWAIT : FORMAT_OMP_BARRIER,
                       take_address(own, code), 0);
}

/* A task's data holds what the thread was waiting for when it left that task. */
static void on_task_schedule(union ompt_data *prior, int status, union ompt_data *next) {
    struct omp_thread *own = next ? OWN : NULL;
    if (!own)
        return;
    /* A cancelled task ends without having begun, and so without interrupting anything. */
    uint64_t interrupted =
        status == TASK_COMPLETE || status == TASK_CANCEL ? 0 : omp_interrupt(own);
    if (prior)
        prior->value = interrupted;
    omp_resume(own, next->value);
    next->value = 0;
}

static enum format_omp_kind lock_kind(int kind) {
    return kind == MUTEX_ORDERED ? FORMAT_OMP_ORDERED : FORMAT_OMP_CRITICAL;
}

static void on_mutex_acquire(int kind, unsigned hint, unsigned implementation, uint64_t lock,
                             const void *code) {
    (void)hint, (void)implementation;
    struct omp_thread *own = kind >= MUTEX_CRITICAL ? OWN : NULL;
    if (!own)
        return;
    own->next_address = take_address(own, code); /* kept for on_mutex_acquired() */
    omp_lock_wanted(own, lock_kind(kind), lock, own->next_address);
}

static void on_mutex_acquired(int kind, uint64_t lock, const void *code) {
    struct omp_thread *own = kind >= MUTEX_CRITICAL ? OWN : NULL;
    if (own)
        omp_lock_taken(own, lock_kind(kind), lock, take_address(own, code));
}

static int initialize(ompt_lookup lookup, int device, union ompt_data *data) {
    (void)device, (void)data;
    int (*set)(int, ompt_function) = (int (*)(int, ompt_function))lookup("ompt_set_callback");
    if (!set)
        return 0;
    struct object runtime;
    if (objects_at((uintptr_t)lookup, &runtime) && runtime.position)
        runtime_object = runtime;
    set(ON_PARALLEL_BEGIN, (ompt_function)on_parallel_begin);
    set(ON_PARALLEL_END, (ompt_function)on_parallel_end);
    set(ON_IMPLICIT_TASK, (ompt_function)on_implicit_task);
    set(ON_SYNC_REGION_WAIT, (ompt_function)on_sync_region_wait);
    set(ON_TASK_SCHEDULE, (ompt_function)on_task_schedule);
    set(ON_MUTEX_ACQUIRE, (ompt_function)on_mutex_acquire);
    set(ON_MUTEX_ACQUIRED, (ompt_function)on_mutex_acquired);
    is_active = true;
    return 1;
}

static void finalize(union ompt_data *data) {
    (void)data;
}

struct tool_search {
    unsigned after; /* a position in the load order */
    ompt_starter *found;
};

/* The runtime has a function of this name too, which only asks the next object. */
static bool holds_tool(const struct object *object, void *context) {
    struct tool_search *search = context;
    if (object->position <= search->after || object_symbol(object, "__kmpc_fork_call"))
        return false;
    search->after = object->position;
    return (search->found = (ompt_starter *)object_symbol(object, "ompt_start_tool"));
}

static void warn_not_measured(const char *cause) {
    ssrt_warn("OpenMP's regions are not measured: ", cause);
}

static bool has_warned;

/* The runtime takes the first tool that answers, so a tool of the user's is asked first. Tools that
 * the runtime loads itself, such as ThreadSanitizer's, come after any answer from here. */
HOOK ompt_starter ompt_start_tool;
struct ompt_tool *ompt_start_tool(unsigned version, const char *runtime) {
    static struct ompt_tool own_tool = {initialize, finalize, {0}};
    struct object self;
    objects_at((uintptr_t)initialize, &self);
    struct tool_search search = {.after = self.position};
    struct ompt_tool *other = NULL;
    while (!other && objects_each(holds_tool, &search))
        other = search.found(version, runtime);
    if (!omp_thread(PRELOADED_CALLER))
        return other;
    if (other || values_lookup(environ, "OMP_TOOL_LIBRARIES") ||
        objects_find("__tsan_init", 0, NULL)) {
        has_warned = true;
        warn_not_measured("another tool uses OMPT, and the runtime serves only one; run without "
                          "that tool to measure them");
        return other;
    }
    family = runtime && !strncmp(runtime, "Intel", 5) ? OMP_INTEL : OMP_LLVM;
    return &own_tool;
}

/* Asking for the thread's number starts the runtime, as the call that follows would. */
void ompt_check(const struct omp_runtime *runtime) {
    int (*thread_number)(void *) =
        (int (*)(void *))runtime->functions[NEXT___kmpc_global_thread_num];
    if (SSRT_LIKELY(is_active || has_warned) || !thread_number)
        return;
    thread_number(NULL);
    if (is_active || has_warned)
        return;
    has_warned = true;
    warn_not_measured(values_lookup(environ, "OMP_TOOL")
                          ? "OMP_TOOL turns off the runtime's interface for tools; unset it"
                          : "the program has an OMPT tool of its own, or its runtime was built "
                            "without OMPT");
}

/* OMPT does not tell a region's outlined function, and its code pointer is wrong if the program
 * jumped to the runtime. So the function that starts a region has a stub, which notes the outlined
 * function. The arguments go on untouched, however many they are. */
// clang-format off
__asm__(ARCH_STUBS_BEGIN("fork_stub") ARCH_STUB("fork_target", ARCH_STUB_EXPORT("__kmpc_fork_call"))
        ARCH_STUBS_END
        ARCH_RESOLVER("fork_resolver", "ompt_before_fork"));
// clang-format on

__attribute__((visibility("hidden"))) void fork_resolver(void);
__attribute__((used)) void (*fork_target[])(void) = {fork_resolver};

static void do_nothing(void) {
}

__attribute__((used)) void *ompt_before_fork(unsigned stub, int count, uintptr_t function);
void *ompt_before_fork(unsigned stub, int count, uintptr_t function) {
    (void)stub, (void)count;
    const struct omp_runtime *runtime = omp_runtime_of(NEXT___kmpc_fork_call, function);
    struct omp_thread *own = omp_thread(function);
    if (own) {
        ompt_check(runtime);
        own->next_address = function + 1;
    }
    return runtime->functions[NEXT___kmpc_fork_call] ?: (void *)do_nothing;
}
