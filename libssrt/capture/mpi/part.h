/* The interface between ssrt_mpi.so, which knows no MPI type, and a part: the wrappers, compiled
 * against one family's mpi.h. A part links no MPI library, and exports only `ssrt_mpi_part`. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_H
#define LIBSSRT_CAPTURE_MPI_PART_H

#include "format/mpi_calls.h"
#include "format/mpi_state.h"
#include "libssrt/sdk/arch/stubs.h"
#include "libssrt/sdk/system.h"

typedef void (*mpi_function)(void);

/* The names by which a call is entered. Each has a stub, and a slot: see slot_of(). stubs.c has
 * the Fortran ones. */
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

/* Addresses whose calls are all the program's, or all MPI's own. */
struct code_range {
    uintptr_t start, size;
    bool is_internal;
};

enum { THREAD_RANGES = 8, THREAD_INTERRUPTIONS = 4 };

/* A thread that has called MPI notes the time whenever it has used this much CPU time. That tells
 * how long a call had lasted when SIGKILL came. */
enum { PROGRESS_NOTE_NS = 50000000 };

/* A value of `inside` that sends a thread's first call down the long path. */
enum { THREAD_IS_NEW = 1 };

/* Which of a thread's polls are timed: see part/polls.h. */
struct poll_timing {
    uint32_t untimed, skipped; /* those that may follow the last timed one, and those that have */
    uint64_t clock;            /* when that one ended */
    uint64_t estimate;         /* of a poll's ticks */
    uint64_t first_ticks, dense, unexplained;
};

/* A site that may take the short way, while the epoch lasts: see part/steady.h. */
struct fast_site {
    uintptr_t caller;
    uint64_t epoch;
    uint32_t stack, call;
    uint64_t padding;
};

enum { FAST_SITE_BITS = 7 };

/* A thread's state, in its recorder. */
struct mpi_thread {
    uintptr_t inside; /* where on the stack the innermost call under way is, or 0 */
    uint64_t spent;   /* ticks in all counted calls, so that an outer call can leave them out */
    struct format_mpi_thread *published; /* NULL before the first call */
    struct format_mpi_thread *in_file;   /* the same, or NULL if the file had no room */
    /* From another tool's entry to the typed wrapper that it is about to call. */
    struct {
        uintptr_t caller;
        mpi_function target;
    } via_tool;
    /* A call from Fortran that has not yet reached its C function. */
    struct fortran_call {
        uintptr_t caller;
        enum call_id call;
    } from_fortran;
    /* When the program's error handler last returned, and to which call. */
    struct {
        uint64_t ticks;
        uintptr_t inside;
    } handled;
    struct poll_timing timing;
    struct code_range ranges[THREAD_RANGES];
    unsigned next_range;
    uint32_t newest_stack;
    uint64_t unloads; /* the recorder's count when `ranges` was last emptied */
    void *scratch;    /* for long arrays of requests */
    size_t scratch_size;
    /* The calls whose callbacks are calling MPI, to be shown again afterwards. */
    unsigned interruptions;
    struct interruption {
        uintptr_t by; /* the inner call's `inside` */
        struct format_mpi_current call;
    } interrupted[THREAD_INTERRUPTIONS];
    struct fast_site fast_sites[1 << FAST_SITE_BITS];
};

/* What ssrt_mpi.so gives a part. It all lives for ever. */
struct mpi_host {
    const struct call_row *calls;
    /* By slot: where the call would go without us. Filled before the slot is first used. */
    const mpi_function *targets;
    const char *family;
    unsigned depth;
    bool traces;
    /* These take the loader's lock for a moment, and give NULL for a name that is not defined. */
    void *(*library_function)(const char *name);
    void *(*variable)(const char *name);
    struct code_range (*classify)(uintptr_t address);
    /* Catches the calls that have no exported stub, in the objects that are loaded now. */
    void (*redirect_imports)(void);
    /* The same for the object of a call site alone: another thread may be loading the others. */
    void (*redirect_imports_at)(uintptr_t site);
};

struct mpi_part {
    /* Once, before any wrapper runs; it calls no MPI function. False if the library is unfit. */
    bool (*start)(const struct mpi_host *host);
    void (*after_fork)(void);
    const mpi_function *wrappers; /* by call; NULL for a blind one */
    /* Handles every slot but those of C names that lead straight to a wrapper. */
    uintptr_t (*dispatch)(unsigned slot, struct arch_arguments *arguments);
};

#endif
