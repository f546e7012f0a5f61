/* The interface between ssrt_mpi.so and a part. ssrt_mpi.so, the host, exports MPI's names but
 * knows no MPI type. A part holds the wrappers, compiled against the mpi.h of one family of
 * libraries (Open MPI, MPICH or the standard ABI). A part links no MPI library, and exports only
 * `ssrt_mpi_part`. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_H
#define LIBSSRT_CAPTURE_MPI_PART_H

#include "format/mpi_calls.h"
#include "format/mpi_state.h"
#include "libssrt/sdk/arch/stubs.h"
#include "libssrt/sdk/id_table.h"
#include "libssrt/sdk/series.h"

typedef void (*mpi_function)(void);

/* A call can be entered under several names: MPI_X, PMPI_X and the Fortran names that stubs.c
 * lists. Each name has its own stub and slot; see slot_of(). */
enum { FORTRAN_ENTRIES = 4 };
enum entry {
    ENTRY_C,
    ENTRY_PROFILING,
    ENTRY_FORTRAN,
    ENTRY_COUNT = ENTRY_FORTRAN + FORTRAN_ENTRIES
};
enum { SLOT_COUNT = CALL_COUNT * ENTRY_COUNT };

static inline unsigned slot_of(enum call_id call, enum entry entry) {
    return call * ENTRY_COUNT + entry;
}

struct call_row {
    const char *name, *fortran_name; /* both without their prefix */
    unsigned arguments;
    unsigned classes;
};

/* A range of code. Calls made from it are either all the program's, or all internal to MPI. */
struct code_range {
    uintptr_t start, size;
    bool is_internal;
};

enum { THREAD_RANGES = 8, THREAD_INTERRUPTIONS = 4 };

/* A thread that has called MPI notes the time in the file after each such period of CPU time. If
 * SIGKILL ends the process, that shows how long the current call had lasted. */
enum { PROGRESS_NOTE_NS = 50000000 };

/* The first value of `inside`. Being nonzero, it sends a thread's first call to call_nested(),
 * which sets the thread up. */
enum { THREAD_IS_NEW = 1 };

/* Decides which of a thread's polls are timed; see part/polls.h. */
struct poll_timing {
    /* Since the last timed poll: how many polls may go untimed, and how many have. */
    uint32_t untimed, skipped;
    uint64_t clock;    /* when the last timed poll ended */
    uint64_t estimate; /* the ticks that an untimed poll is assumed to take */
    uint64_t first_ticks, dense, unexplained;
    uint64_t untimed_ticks; /* the estimates for all untimed polls up to the last timed one */
};

/* A call site that may use the fast path until the epoch changes; see part/fast_path.h. */
struct fast_site {
    uintptr_t caller;
    uint64_t epoch;
    uint32_t stack, call;
    /* What the site's last call looked up, which its next call will most likely need again. These
     * are hints: each is used only if its key matches. None is NULL. */
    struct format_row *call_row, *message_row, *arrival_row;
    void *comm, *type;
};

enum { FAST_SITE_BITS = 7 };

/* The module's state for one thread, kept in its recorder. */
struct mpi_thread {
    struct fast_site fast_sites[1 << FAST_SITE_BITS]; /* first, so that each is one cache line */
    uintptr_t inside; /* the stack address of the innermost call in progress, or 0 */
    /* The ticks spent in all counted calls. An outer call uses it to subtract the calls nested in
     * it. */
    uint64_t spent;
    /* What the thread publishes to explain a hang. It is NULL before the first call. */
    struct format_mpi_thread *published;
    struct format_mpi_thread *in_file; /* the same, or NULL if the file had no room for it */
    /* If another tool wraps the call, this carries the real call site and that tool's function to
     * the typed wrapper. */
    struct {
        uintptr_t caller;
        mpi_function target;
    } via_tool;
    /* A call from Fortran that has not yet reached its C function. */
    struct fortran_call {
        uintptr_t caller;
        enum call_id call;
    } from_fortran;
    /* When the program's error handler last returned, and the `inside` of the call that it returned
     * to. */
    struct {
        uint64_t ticks;
        uintptr_t inside;
    } handled;
    struct poll_timing timing;
    struct code_range ranges[THREAD_RANGES];
    unsigned next_range;
    uint32_t newest_stack;
    uint64_t unloads; /* the recorder's `unloads` when `ranges` was last emptied */
    void *scratch;    /* for long arrays of requests */
    size_t scratch_size;
    /* The calls whose callbacks are now calling MPI. Each is published again when the nested call
     * ends. */
    unsigned interruptions;
    struct interruption {
        uintptr_t by; /* the nested call's `inside` */
        struct format_mpi_current call;
    } interrupted[THREAD_INTERRUPTIONS];
    struct {
        uint64_t ticks, calls;
    } in_series; /* how much of the thread's totals its series already has */
    /* See part/callers.h. The table is about the recorder's stacks, so it outlives the thread. */
    struct id_table callers;
    uint32_t round, ticks;
};

/* Adds to the thread's series a call that has just been timed, and all calls since it last did so.
 * Failed polls add their time, but are not counted. */
static inline void mpi_thread_update_series(struct ssrt_recorder *recorder, uint64_t start,
                                            uint64_t end, uint64_t ticks) {
    struct mpi_thread *thread = (struct mpi_thread *)recorder->state;
    if (!thread->published)
        return;
    uint64_t all_ticks = thread->spent + thread->timing.untimed_ticks;
    uint64_t all_calls = thread->published->sequence / 2;
    uint64_t calls = all_calls - thread->in_series.calls;
    bool is_counted = calls && format_mpi_inside(thread->published);
    ssrt_series_add(recorder, FORMAT_STATE_MPI_SERIES,
                    &(struct ssrt_series_calls){start, end, ticks, is_counted,
                                                all_ticks - thread->in_series.ticks - ticks,
                                                calls - is_counted});
    thread->in_series.ticks = all_ticks;
    thread->in_series.calls = all_calls;
}

/* What ssrt_mpi.so provides to a part. All of it stays valid for the whole run. */
struct mpi_host {
    const struct call_row *calls;
    /* For each slot, the function that the call would reach without ssrt. It is filled in before
     * the slot's first use. */
    const mpi_function *targets;
    const char *family;
    unsigned depth;
    bool traces;
    /* These take the loader's lock briefly. The first two return NULL for a name that is not
     * defined. */
    void *(*library_function)(const char *name);
    void *(*variable)(const char *name);
    struct code_range (*classify)(uintptr_t address);
    /* Intercepts the calls that have no exported stub, in all the objects that are loaded now. */
    void (*redirect_imports)(void);
    /* Does that only for the object that holds a call site, because another thread may be in the
     * middle of loading the others. */
    void (*redirect_imports_at)(uintptr_t site);
};

struct mpi_part {
    /* Called once, before any wrapper runs. It calls no MPI function. Returns false if the library
     * lacks something that the part needs. */
    bool (*start)(const struct mpi_host *host);
    void (*after_fork)(void);
    const mpi_function *wrappers; /* indexed by call; NULL for a generic one */
    /* Handles a call through any slot that does not lead straight to a typed wrapper. */
    uintptr_t (*dispatch)(unsigned slot, struct arch_arguments *arguments);
};

#endif
