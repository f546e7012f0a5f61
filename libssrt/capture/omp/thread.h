/* Follows one thread through regions, tasks and waits, whichever runtime reports them. A thread
 * reads the clock and writes rows only for itself, so threads never wait for each other here.
 *
 * An address is one byte past the start of an instruction, as a return address is. Calls that end
 * something do nothing if it has not begun, as in the child of a fork inside a region. */
#ifndef LIBSSRT_CAPTURE_OMP_THREAD_H
#define LIBSSRT_CAPTURE_OMP_THREAD_H

#include "libssrt/sdk/preloaded.h"
#include "libssrt/sdk/stack.h"

enum omp_family { OMP_GNU, OMP_LLVM, OMP_INTEL };

/* What the thread that opens a region tells its team. It stays valid until the region ends. */
struct omp_team {
    /* libgomp may read the first word of a region's data, so this is a copy of it. */
    uintptr_t first_word;
    uintptr_t address; /* of the region's outlined function */
    void *data;        /* that function's argument; under OMPT, the region's code pointer */
    const struct omp_runtime *runtime;
    const struct omp_thread *opener;
    struct ssrt_stack_root root; /* for the workers' stacks */
    uint32_t outer_threads;      /* the product of the enclosing teams' sizes, or 0 */
};

/* It is not declared as aligned, since the unwinder cannot cache a frame that aligns its stack. */
_Static_assert(sizeof(struct omp_team) == 64, "a team fills one cache line");

struct omp_level {
    /* The team's `root.word` while the region is open, or else 0. Samples on workers read it. */
    _Alignas(64) uint64_t open_root;
    struct omp_team *team;                   /* if this thread opened the region */
    struct ssrt_stack_root root, outer_root; /* of this thread's stacks, inside and outside */
    uintptr_t address;
    uint64_t team_id; /* see format_omp_team_id() */
    uint32_t threads; /* the product of the sizes of this team and the enclosing ones */
};

enum { OMP_OUTER_TEAMS = 128 };

/* The module's state for one thread, kept in its recorder. */
struct omp_thread {
    struct ssrt_recorder *recorder;
    struct format_omp_thread *state; /* in the file, or else `unpublished` */
    unsigned depth;                  /* of `levels` */
    unsigned skipped;                /* open regions that have no level */
    unsigned families;               /* a bit for each that has been recorded */
    bool has_binding, traces;
    uint64_t traced_until; /* the end of its last event in the trace */
    uint64_t mpi_ticks;    /* the thread's total when it was last counted */
    /* For a call that LLVM's runtime is about to report: where the program made it. */
    uintptr_t next_address;
    /* While it waits for a lock: who held that when the wait began. */
    uintptr_t first_holder;
    struct omp_level levels[FORMAT_OMP_LEVELS];
    /* Workers keep a team in their caches for as long as it is not written. So the outermost
     * regions are spread over many, which come after one for each level. */
    _Alignas(64) struct omp_team teams[FORMAT_OMP_LEVELS + OMP_OUTER_TEAMS];
    struct format_omp_thread unpublished;
};

/* Returns the calling thread's state, or NULL if it is not measured. `caller` is where the call
 * comes from. Ask again after any of the program's code has run, since that may have forked. */
SSRT_INLINE struct omp_thread *omp_thread(uintptr_t caller) {
    struct ssrt_recorder *recorder =
        preloaded_may_record(caller) ? ssrt_recorder(MODULE_OMP) : NULL;
    return recorder ? (struct omp_thread *)recorder->state : NULL;
}

void omp_thread_start(struct ssrt_recorder *recorder);
void omp_thread_end(struct ssrt_recorder *recorder);

/* Opens a region, given the `first_word`, `address`, `data` and `runtime` of its team. The stack
 * that opens it begins at `caller`. Returns NULL if the region is not timed, as when `address` is
 * 0. It must be closed in either case. */
struct omp_team *omp_open(struct omp_thread *own, const struct omp_team *team,
                          enum omp_family family, uintptr_t caller);
void omp_close(struct omp_thread *own);

/* Returns the team of the innermost region if this thread opened it, or else NULL. */
struct omp_team *omp_own_team(struct omp_thread *own);

/* Every thread of a team calls these around the region's code. */
void omp_begin_body(struct omp_thread *own, const struct omp_team *team, unsigned number,
                    unsigned size);
void omp_end_body(struct omp_thread *own);

/* `holder` is the address at which a lock's holder took it, or 0. */
void omp_begin_wait(struct omp_thread *own, enum format_omp_kind kind, uintptr_t address,
                    uintptr_t holder);
void omp_end_wait(struct omp_thread *own, uint64_t now, uintptr_t holder);

/* A task runs in the middle of a wait, or at the closing barrier. omp_interrupt() makes the thread
 * work. It returns what omp_resume() needs to go back, which is 0 if the thread worked anyway. */
uint64_t omp_interrupt(struct omp_thread *own);
void omp_resume(struct omp_thread *own, uint64_t interrupted);

#endif
