/* The interface between libssrt and a capture module. A module is a shared object that exports one
 * `const struct ssrt_module ssrt_module_NAME`, and records through recorder.h. */
#ifndef LIBSSRT_SDK_MODULE_H
#define LIBSSRT_SDK_MODULE_H

#include "libssrt/sdk/recorder.h"
#include "settings/counter.h"
#include "settings/settings.h"

/* Any function may be NULL. All but `start` must be async-signal-safe. Suspension needs no action:
 * ssrt_ready() is false meanwhile. */
struct ssrt_module {
    size_t thread_size; /* of each recorder's `state` */

    /* Once, before main and before any recorder exists. `settings` lives for ever. A module that
     * returns false has said why with ssrt_warn(), and is left out. */
    bool (*start)(const struct settings *settings);

    /* In a forked child that is measured, before its one thread gets a new recorder. The child has
     * a new, empty file: what `start` or earlier events told the old one must be told again. */
    void (*after_fork)(void);

    /* On the thread itself. */
    void (*thread_start)(struct ssrt_recorder *recorder);
    void (*thread_end)(struct ssrt_recorder *recorder);

    /* A timer from ssrt_timer_start() fired `periods` times. All signals are blocked, and the stack
     * is the runtime's. */
    void (*tick)(struct ssrt_recorder *recorder, const ucontext_t *context, uint64_t periods);

    /* Likewise for the counter from ssrt_timer_count(), and for the timer of ssrt_timer_set_wall().
     */
    void (*overflow)(struct ssrt_recorder *recorder, const ucontext_t *context);
    void (*wall_tick)(struct ssrt_recorder *recorder, const ucontext_t *context);

    /* A module with this hears of SIGFPE and SIGTRAP first, whatever the program's action for them.
     * It runs like `tick`, on any thread, and gives true if the program is not to see the signal.
     */
    bool (*trap)(int signal, siginfo_t *info, ucontext_t *context);

    /* Under the lock, on any thread, just before a caliper point, a clear, a suspend or a restart
     * takes effect as of `at`. */
    void (*boundary)(const struct format_anchor *at);

    void (*exec)(bool has_failed); /* before an exec, also in a child of vfork, and if it returns */
    void (*suspend)(bool suspended);
    void (*stop)(void); /* collection has ended for good */

    /* For ssrt_interface_routine(); false for an op that the module does not know. */
    bool (*interface)(int op, void *context, long *result);
};

/* Starts the experiment if libssrt's constructor has not run yet: another library's may be first.
 * Not for signal handlers. */
SSRT_PRIVATE void ssrt_start(void);

/* The folder of the modules. */
SSRT_PRIVATE const char *ssrt_module_folder(void);

/* Says the parts, joined, once on stderr and in the file for the report. Async-signal-safe. */
#define ssrt_warn(...) ssrt_warn_parts((const char *const[]){__VA_ARGS__, NULL})
SSRT_PRIVATE void ssrt_warn_parts(const char *const *parts);

/* The same for the report alone, and on stderr only with _SPEEDSHOP_VERBOSE. */
#define ssrt_note(...) ssrt_note_parts((const char *const[]){__VA_ARGS__, NULL})
SSRT_PRIVATE void ssrt_note_parts(const char *const *parts);

/* Calls the module's `tick` for every `period_ns` of the calling thread's CPU time, until the
 * thread ends. The program cannot see, block or catch the signal behind it. Gives the CPU time
 * until the first is due, or 0 if there is no timer. */
SSRT_PRIVATE uint64_t ssrt_timer_start(enum module_id module, uint64_t period_ns);

/* Calls the module's `overflow` for every `period` counts of the calling thread in user mode, until
 * the thread ends. Gives NULL, or why it cannot. */
SSRT_PRIVATE const char *ssrt_timer_count(enum module_id module, const struct counter *counter,
                                          uint64_t period);

/* Gives the calling thread a timer for `wall_tick`, and a time within `period_ns` to start it at.
 * It fires at `first_ns` of the monotonic clock and then every period, or with 0 never. Setting it
 * fails in a child that the runtime has not taken on. */
SSRT_PRIVATE uint64_t ssrt_timer_make_wall(uint64_t period_ns);
SSRT_PRIVATE bool ssrt_timer_set_wall(uint64_t first_ns, uint64_t period_ns);

/* The CPU clocks of a thread, or with tid 0 of the caller, and a reading; 0 if it has ended. */
enum ssrt_cpu_clock { SSRT_CLOCK_TICKED_CPU, SSRT_CLOCK_TICKED_USER, SSRT_CLOCK_EXACT_CPU };
static inline int ssrt_timer_clock(int tid, enum ssrt_cpu_clock kind) {
    enum { OF_THREAD = 4 };
    return (int)(~(unsigned)tid << 3 | OF_THREAD | kind);
}
SSRT_PRIVATE uint64_t ssrt_timer_read(int clock);

/* Under the lock: the mask that the calling thread goes back to, which the caller may change. */
SSRT_PRIVATE uint64_t *ssrt_signal_mask_outside_lock(void);

/* These bracket each call that starts or ends MPI, in every experiment; they nest. A dlclose in
 * between is MPI's own. `starts` marks the process as a rank and creates its file. */
SSRT_PRIVATE void ssrt_mpi_enter(bool starts);
SSRT_PRIVATE void ssrt_mpi_leave(void);

/* Gives the rank as MPI itself tells it. A rank that -ranks leaves out stops here. */
SSRT_PRIVATE void ssrt_mpi_rank(int rank, int ranks);

/* What MPI_Pcontrol does. */
SSRT_PRIVATE void ssrt_mpi_pcontrol(int level);

/* MPI_Abort is about to end the job, perhaps by a SIGKILL. */
SSRT_PRIVATE void ssrt_mpi_abort(int code);

#endif
