/* The interface between libssrt and a capture module. A module is a shared object that exports one
 * `const struct ssrt_module ssrt_module_NAME`, and records through recorder.h. "The lock" is the
 * runtime's one lock, ssrt_lock(). */
#ifndef LIBSSRT_SDK_MODULE_H
#define LIBSSRT_SDK_MODULE_H

#include "libssrt/sdk/recorder.h"
#include "settings/counter.h"
#include "settings/settings.h"

/* The module's callbacks. Any of them may be NULL, and all but `start` must be async-signal-safe. A
 * module need not act on a suspension, because ssrt_ready() returns false during one. */
struct ssrt_module {
    size_t thread_size; /* the size of each recorder's `state` */

    /* Called once, before main and before any recorder exists. `settings` stays valid for the whole
     * run. A module that cannot run says why with ssrt_warn() and returns false; it is then left
     * out. */
    bool (*start)(const struct settings *settings);

    /* Called last of all that the runtime does to start, without the lock. */
    void (*started)(void);

    /* Called in a measured child after a fork, before its one thread gets a new recorder. The child
     * has a new, empty file, so the module must write again any record that later data refers
     * to. */
    void (*after_fork)(void);

    /* Called on the thread that starts or ends. */
    void (*thread_start)(struct ssrt_recorder *recorder);
    void (*thread_end)(struct ssrt_recorder *recorder);

    /* Called when the timer from ssrt_timer_start() has expired `periods` times. It runs on a stack
     * of the runtime's, with all signals blocked. */
    void (*tick)(struct ssrt_recorder *recorder, const ucontext_t *context, uint64_t periods);

    /* Called in the same way for the counter from ssrt_timer_count(), and for the timer from
     * ssrt_timer_set_wall(). */
    void (*overflow)(struct ssrt_recorder *recorder, const ucontext_t *context);
    void (*wall_tick)(struct ssrt_recorder *recorder, const ucontext_t *context);

    /* Called in the same way for a sample of an event from ssrt_ring_open(). `context` is NULL if
     * the signal interrupted the runtime. */
    void (*ring_signal)(struct ssrt_recorder *recorder, const ucontext_t *context);

    /* Receives SIGFPE and SIGTRAP before the program does, whatever the program's action for them
     * is. It runs like `tick`, on any thread. Returns true to keep the signal from the program. */
    bool (*trap)(int signal, siginfo_t *info, ucontext_t *context);

    /* Called just before a caliper point, a clear, a suspend or a restart takes effect. `at` is the
     * time of that change. It runs on any thread, with the lock held. */
    void (*boundary)(const struct format_anchor *at);

    /* Called before and after a call that starts or ends MPI, with the lock held. */
    void (*mpi_boundary)(void);

    /* Called before an exec, even in a child of vfork, and again if the exec fails. */
    void (*exec)(bool has_failed);
    void (*suspend)(bool suspended);
    void (*stop)(void);               /* collection has ended and will not resume */
    void (*fatal_signal)(int signal); /* the signal is about to end the process */

    /* Handles an operation of ssrt_interface_routine(). Returns false if the module does not know
     * `op`. */
    bool (*interface)(int op, void *context, long *result);
};

/* Starts the experiment if libssrt's constructor has not run yet, which happens when another
 * library's constructor runs first. Not for signal handlers. */
SSRT_PRIVATE void ssrt_start(void);

/* Grows before and after each dlclose, even in a process that is not measured. */
SSRT_PRIVATE extern uint64_t ssrt_dlclose_count;

/* Returns the absolute path of the folder that holds the modules. */
SSRT_PRIVATE const char *ssrt_module_folder(void);

/* Joins the strings into a warning, prints it on stderr and stores it in the file for the report. A
 * repeated warning is dropped. Async-signal-safe. */
#define ssrt_warn(...) ssrt_warn_parts((const char *const[]){__VA_ARGS__, NULL})
SSRT_PRIVATE void ssrt_warn_parts(const char *const *parts);

/* Like ssrt_warn(), but prints on stderr only if _SPEEDSHOP_VERBOSE is set. */
#define ssrt_note(...) ssrt_note_parts((const char *const[]){__VA_ARGS__, NULL})
SSRT_PRIVATE void ssrt_note_parts(const char *const *parts);

/* Calls the module's `tick` after every `period_ns` of the calling thread's CPU time, until the
 * thread ends. The program cannot see, block or catch the signal that this uses. Returns the CPU
 * time until the first call, or 0 if no timer could be created. */
SSRT_PRIVATE uint64_t ssrt_timer_start(enum module_id module, uint64_t period_ns);

/* Calls the module's `overflow` after every `period` events that the calling thread causes in user
 * mode, until the thread ends. Returns NULL on success, or else the reason for the failure. */
SSRT_PRIVATE const char *ssrt_timer_count(enum module_id module, const struct counter *counter,
                                          uint64_t period);

/* A thread can have SSRT_RINGS perf events that write their samples to a ring buffer of one page.
 * Only one module may use them. ssrt_ring_open() returns NULL on success, or else the reason for
 * the failure. ssrt_ring() returns the calling thread's ring, or NULL if it is not open. The
 * runtime closes a thread's rings after `thread_end`, and before an exec. */
enum { SSRT_RINGS = 3 };
SSRT_PRIVATE const char *ssrt_ring_open(enum module_id module, unsigned ring,
                                        const struct perf_event_attr *attributes, bool signals);
SSRT_PRIVATE struct perf_event_mmap_page *ssrt_ring(unsigned ring);
SSRT_PRIVATE void ssrt_ring_close(unsigned ring);

/* ssrt_timer_make_wall() creates the calling thread's timer for `wall_tick`, and returns a suitable
 * first expiry within `period_ns` from now. ssrt_timer_set_wall() makes it expire at `first_ns` on
 * the monotonic clock and then every period, or stops it if `first_ns` is 0. It fails in a child
 * process in which the runtime was not set up. */
SSRT_PRIVATE uint64_t ssrt_timer_make_wall(uint64_t period_ns);
SSRT_PRIVATE bool ssrt_timer_set_wall(uint64_t first_ns, uint64_t period_ns);

/* ssrt_timer_clock() returns the id of a thread's CPU clock; tid 0 means the caller. The TICKED
 * clocks advance only on the kernel's tick. ssrt_timer_read() reads such a clock in nanoseconds,
 * and returns 0 if the thread has ended. */
enum ssrt_cpu_clock { SSRT_CLOCK_TICKED_CPU, SSRT_CLOCK_TICKED_USER, SSRT_CLOCK_EXACT_CPU };
static inline int ssrt_timer_clock(int tid, enum ssrt_cpu_clock kind) {
    enum { OF_THREAD = 4 };
    return (int)(~(unsigned)tid << 3 | OF_THREAD | kind);
}
SSRT_PRIVATE uint64_t ssrt_timer_read(int clock);

/* Gives the current caliper interval and the number of clears, for a module that keeps no rows. */
SSRT_PRIVATE void ssrt_state_interval(uint64_t *interval, uint64_t *clears);

/* Returns the signal mask that ssrt_unlock() will restore. The caller holds the lock, and may
 * change the mask. */
SSRT_PRIVATE uint64_t *ssrt_signal_mask_outside_lock(void);

/* Every experiment calls these around each call that starts or ends MPI. They may nest. A dlclose
 * between them counts as MPI's, not the program's. `starts` marks the process as a rank and creates
 * its file. */
SSRT_PRIVATE void ssrt_mpi_enter(bool starts);
SSRT_PRIVATE void ssrt_mpi_leave(void);

/* Reports the rank and the job's size as MPI gives them. If -ranks leaves this rank out, its
 * measurement stops and its file is removed. */
SSRT_PRIVATE void ssrt_mpi_rank(int rank, int ranks);

/* Acts on MPI_Pcontrol: level 0 suspends, 1 restarts, and 2 records a caliper point. */
SSRT_PRIVATE void ssrt_mpi_pcontrol(int level);

/* Records that MPI_Abort is about to end the job, which it may do with SIGKILL. */
SSRT_PRIVATE void ssrt_mpi_abort(int code);

#endif
